#include "calibrate/procedures.h"

#include <opencv2/imgproc.hpp>

#include "calibrate/fitting.h"
#include "calibrate/pattern_capture.h"
#include "core/text.h"

namespace followspot {
namespace {

/// Turns a Refusal during the capture into a rejected result, as the solvers do with theirs.
CalibrationResult with_capture(Rig& rig, const std::function<CalibrationResult(PatternCapture&)>& procedure) {
    try {
        PatternCapture capture(rig);
        CalibrationResult result = procedure(capture);
        if (!result.accepted && !capture.is_exposure_locked())
            result.advice.emplace_back(
                "The camera's exposure could not be locked. Switch the camera to manual exposure.");
        return result;
    } catch (const Refusal& refusal) {
        return {.summary = refusal.what()};
    }
}

std::string delay_text(const DelayMeasurement& delay) {
    return text(fixed(to_ms(delay.time), 1), " ms +/- ", fixed(to_ms(delay.uncertainty), 1), " ms");
}

void adopt(const DelayMeasurement& delay, const Rig& rig, CalibrationResult& result) {
    constexpr Duration noticeable = 3ms;
    Calibration& calibration = result.calibration.value();
    calibration.light_delay = delay.time;
    calibration.exposure_time = rig.exposure_time();
    calibration.readout = delay.readout.value_or(calibration.readout);
    if (delay.uncertainty > noticeable)
        result.advice.emplace_back(
            "The delay is only roughly known, as happens when the camera keeps step with the projector. For a closer "
            "figure, measure it with a longer exposure, or at a camera rate such as 25 or 50 with a 60 Hz projector.");
}

/// A low-discrepancy sequence (R2). It has no period, so a shifted image cannot pass for an aligned one.
Pattern spots_in_view(const Calibration& calibration) {
    constexpr Vec2 stride{0.7548777, 0.5698403};
    constexpr Box inner{0.06, 0.06, 0.94, 0.94};
    const Size output = calibration.projector.size, camera = calibration.camera.size;
    Pattern spots{Pattern::Kind::spots};
    for (int i = 0; i < 100 && spots.mark_count < Pattern::max_marks; ++i) {
        const Vec2 position{std::fmod(i * stride.x, 1), std::fmod(i * stride.y, 1)};
        const Vec2 projected{position.x * output.width, position.y * output.height};
        const Vec2 in_camera = transfer(calibration.projector, calibration.camera, projected, {});
        if (inner.contains(position) && inner.contains({in_camera.x / camera.width, in_camera.y / camera.height}))
            spots.marks[spots.mark_count++] = {static_cast<int>(projected.x), static_cast<int>(projected.y)};
    }
    return spots;
}

/// The centroids, in projector pixels, of the regions that are brighter under the spots than under their inverse.
std::vector<Vec2> detect_spots(const Frame& spots, const Frame& inverse, const Calibration& calibration) {
    constexpr int min_difference = 6, min_area = 6;
    cv::Mat_<float> difference(spots.size.height, spots.size.width);
    std::transform(spots.pixels.get(), spots.pixels.get() + difference.total(), inverse.pixels.get(), difference[0],
                   std::minus<float>());
    cv::blur(difference, difference, {3, 3});
    cv::Mat labels;
    cv::Mat_<int> stats;
    cv::Mat_<double> centroids;
    const int count = cv::connectedComponentsWithStats(difference > min_difference, labels, stats, centroids);
    std::vector<Vec2> positions;
    for (int i = 1; i < count; ++i) {
        if (stats(i, cv::CC_STAT_AREA) >= min_area)
            positions.push_back(calibration.map({centroids(i, 0) + 0.5, centroids(i, 1) + 0.5}, {}));
    }
    return positions;
}

void compare_spots(PatternCapture& capture, const Calibration& saved, Size output, CalibrationResult& result) {
    constexpr Vec2 patch_size{0.05, 0.05};
    const Size camera = capture.capture({Pattern::Kind::flat}).size;
    const Calibration calibration = rescale_calibration(saved, camera, output);
    Pattern spots = spots_in_view(calibration);
    const Frame bright = capture.capture(spots);
    spots.inverse = true;
    const std::vector<Vec2> found = detect_spots(bright, capture.capture(spots), calibration);
    if (found.empty() || spots.mark_count == 0)
        refuse(
            "the camera sees none of the test spots: uncover the floor, or calibrate again if the camera or projector "
            "has moved");

    std::vector<double> errors;
    for (int i = 0; i < spots.mark_count; ++i) {
        const Vec2 projected = cross_centre(spots, i),
                   in_camera = transfer(calibration.projector, calibration.camera, projected, {});
        const auto distance = [&](Vec2 position) { return (position - projected).length(); };
        const double tolerance_px = std::max(2.0, distance(calibration.map(in_camera + Vec2{1, 0}, {})));
        errors.push_back(distance(std::ranges::min(found, {}, distance)));
        result.map.push_back({box_around({in_camera.x / camera.width, in_camera.y / camera.height}, patch_size),
                              errors.back(), errors.back() <= tolerance_px});
    }
    result.error_px = quantile(errors, 0.5);
    result.inlier_share = static_cast<double>(std::ranges::count_if(result.map, &ErrorCell::fits)) / spots.mark_count;
    if (result.inlier_share <= 0.5)
        refuse("the camera or projector has moved: the light is off by ", fixed(result.error_px, 1),
               " px. Calibrate again");
    result.summary = "The calibration is still good: the light is within " + fixed(result.error_px, 1) + " px";
}

}  // namespace

CalibrationResult calibrate_floor(Rig& rig, const std::optional<Calibration>& previous) {
    return with_capture(rig, [&](PatternCapture& capture) {
        constexpr double delay_progress = 0.3;
        const DelayMeasurement delay = capture.measure_delay(delay_progress);
        CalibrationResult result = solve_floor(capture.capture_gray_codes(delay_progress), previous);
        if (!result.calibration) return result;
        if (delay.uncertainty <= max_delay_uncertainty) {
            adopt(delay, rig, result);
            result.summary += "; projector delay " + delay_text(delay);
        } else {
            result.advice.push_back("The measured projector delay, " + delay_text(delay) +
                                    ", is too imprecise to use. Measure it again.");
        }
        return result;
    });
}

CalibrationResult calibrate_raised(Rig& rig, const Calibration& floor, const RaisedBoard& board) {
    return with_capture(
        rig, [&](PatternCapture& capture) { return solve_raised(capture.capture_gray_codes(0), floor, board); });
}

BoardView capture_board(Rig& rig, const Chessboard& board) {
    PatternCapture capture(rig);
    const Matches matches = capture.capture_gray_codes(0);
    return find_board(capture.capture({Pattern::Kind::flat}), matches, board);
}

DelayMeasurement measure_delay(Rig& rig) {
    return PatternCapture(rig).measure_delay(1);
}

CalibrationResult measure_latency(Rig& rig, const Calibration& calibration) {
    return with_capture(rig, [&](PatternCapture& capture) {
        return catch_refusal([&](CalibrationResult& result) {
            const DelayMeasurement delay = capture.measure_delay(1);
            if (delay.uncertainty > max_delay_uncertainty)
                refuse("the measured projector delay, ", delay_text(delay),
                       ", is too imprecise: raise the camera's frame rate, and keep the stage still");
            result.calibration = calibration;
            adopt(delay, rig, result);
            result.summary = "Projector delay: " + delay_text(delay);
        });
    });
}

CalibrationResult check_alignment(Rig& rig, const Calibration& calibration) {
    if (!calibration.maps()) return {.summary = "calibrate the floor first"};
    return with_capture(rig, [&](PatternCapture& capture) {
        return catch_refusal(
            [&](CalibrationResult& result) { compare_spots(capture, calibration, rig.output_size(), result); });
    });
}

}  // namespace followspot
