#include "calibrate/procedures.h"

#include <opencv2/imgproc.hpp>

#include "calibrate/fitting.h"
#include "calibrate/pattern_capture.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr Duration most_doubt = 5ms;

/// A refusal while capturing and one while solving make the same kind of verdict.
CalibrationResult watched(Rig& rig, const std::function<CalibrationResult(PatternCapture&)>& work) {
    try {
        PatternCapture capture(rig);
        CalibrationResult verdict = work(capture);
        if (!verdict.accepted && !capture.is_locked())
            verdict.advice.emplace_back("The camera's exposure could not be locked. Set it by hand.");
        return verdict;
    } catch (const Refusal& refusal) {
        return {.summary = refusal.what()};
    }
}

std::string delay_text(const PatternCapture::Delay& delay) {
    return text(fixed(to_ms(delay.time), 1), " ms, give or take ", fixed(to_ms(delay.doubt), 1));
}

/// Scattered with no period, so that no shift of the picture looks like none.
Pattern spots_in_view(const Calibration& calibration) {
    constexpr Vec2 stride{0.7548777, 0.5698403};
    constexpr Box inner{0.06, 0.06, 0.94, 0.94};
    const Size output = calibration.projector.size, camera = calibration.camera.size;
    Pattern spots{Pattern::Kind::spots};
    for (int i = 0; i < 100 && spots.mark_count < Pattern::max_marks; ++i) {
        const Vec2 place{std::fmod(i * stride.x, 1), std::fmod(i * stride.y, 1)};
        const Vec2 lit{place.x * output.width, place.y * output.height};
        const Vec2 seen = transfer(calibration.projector, calibration.camera, lit, {});
        if (inner.contains(place) && inner.contains({seen.x / camera.width, seen.y / camera.height}))
            spots.marks[spots.mark_count++] = {static_cast<int>(lit.x), static_cast<int>(lit.y)};
    }
    return spots;
}

/// The middles, in the output, of what is brighter under the spots than under their inverse.
std::vector<Vec2> spots_seen(const Frame& spots, const Frame& inverse, const Calibration& calibration) {
    constexpr int clear_difference = 6, least_area = 6;
    cv::Mat_<float> difference(spots.size.height, spots.size.width);
    std::transform(spots.pixels.get(), spots.pixels.get() + difference.total(), inverse.pixels.get(), difference[0],
                   std::minus<float>());
    cv::blur(difference, difference, {3, 3});
    cv::Mat labels;
    cv::Mat_<int> figures;
    cv::Mat_<double> middles;
    const int count = cv::connectedComponentsWithStats(difference > clear_difference, labels, figures, middles);
    std::vector<Vec2> places;
    for (int i = 1; i < count; ++i) {
        if (figures(i, cv::CC_STAT_AREA) >= least_area)
            places.push_back(calibration.map({middles(i, 0) + 0.5, middles(i, 1) + 0.5}, {}));
    }
    return places;
}

void compare_spots(PatternCapture& capture, const Calibration& saved, Size output, CalibrationResult& verdict) {
    constexpr Vec2 patch{0.05, 0.05};
    const Size camera = capture.capture({Pattern::Kind::flat}).size;
    const Calibration calibration = fitted_to(saved, camera, output);
    Pattern spots = spots_in_view(calibration);
    const Frame bright = capture.capture(spots);
    spots.inverse = true;
    const std::vector<Vec2> found = spots_seen(bright, capture.capture(spots), calibration);
    if (found.empty() || spots.mark_count == 0)
        refuse("no spot was seen: the rig has moved far, or the floor is covered");

    Numbers misses;
    for (int i = 0; i < spots.mark_count; ++i) {
        const Vec2 lit = cross_place(spots, i), seen = transfer(calibration.projector, calibration.camera, lit, {});
        const auto distance = [&](Vec2 place) { return (place - lit).length(); };
        const double tolerance_px = std::max(2.0, distance(calibration.map(seen + Vec2{1, 0}, {})));
        misses.push_back(distance(std::ranges::min(found, {}, distance)));
        verdict.map.push_back({box_around({seen.x / camera.width, seen.y / camera.height}, patch), misses.back(),
                               misses.back() <= tolerance_px});
    }
    verdict.error_px = quantile(misses, 0.5);
    verdict.inlier_share = static_cast<double>(std::ranges::count_if(verdict.map, &Patch::fits)) / spots.mark_count;
    if (verdict.inlier_share <= 0.5)
        refuse("the rig has moved: the light misses by ", fixed(verdict.error_px, 1), " px. Calibrate again");
    verdict.summary = "The rig has not moved: the light is within " + fixed(verdict.error_px, 1) + " px";
}

}  // namespace

CalibrationResult calibrate_floor(Rig& rig, const std::optional<Calibration>& previous) {
    return watched(rig, [&](PatternCapture& capture) {
        constexpr double delay_share = 0.3;
        const PatternCapture::Delay delay = capture.measure_delay(delay_share);
        CalibrationResult verdict = solve_floor(capture.read_codes(delay_share), previous);
        if (!verdict.calibration) return verdict;
        if (delay.doubt <= most_doubt) {
            verdict.calibration->light_delay = delay.time;
            verdict.summary += "; the delay is " + delay_text(delay);
        } else {
            verdict.advice.push_back("The delay of " + delay_text(delay) + " is too unsure to use. Measure it again.");
        }
        return verdict;
    });
}

CalibrationResult calibrate_raised(Rig& rig, const Calibration& floor, const RaisedBoard& board) {
    return watched(rig, [&](PatternCapture& capture) { return solve_raised(capture.read_codes(0), floor, board); });
}

BoardView capture_board(Rig& rig, const Chessboard& board) {
    PatternCapture capture(rig);
    const Matches matches = capture.read_codes(0);
    return find_board(capture.capture({Pattern::Kind::flat}), matches, board);
}

CalibrationResult measure_latency(Rig& rig, const Calibration& calibration) {
    return watched(rig, [&](PatternCapture& capture) {
        return judged([&](CalibrationResult& verdict) {
            const PatternCapture::Delay delay = capture.measure_delay(1);
            if (delay.doubt > most_doubt)
                refuse("the delay of ", delay_text(delay),
                       " is too unsure: run the camera at a rate that the projector's is no multiple of");
            verdict.calibration = calibration;
            verdict.calibration->light_delay = delay.time;
            verdict.summary = "The delay is " + delay_text(delay);
        });
    });
}

CalibrationResult check_alignment(Rig& rig, const Calibration& calibration) {
    if (!calibration.maps()) return {.summary = "calibrate the floor first"};
    return watched(rig, [&](PatternCapture& capture) {
        return judged(
            [&](CalibrationResult& verdict) { compare_spots(capture, calibration, rig.output_size(), verdict); });
    });
}

}  // namespace followspot
