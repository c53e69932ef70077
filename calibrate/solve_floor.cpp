// Solvers for the floor, from Gray codes or from crosses matched by hand, and for parallax, from a raised board.

#include <algorithm>

#include "calibrate/plane_fit.h"
#include "calibrate/solvers.h"
#include "core/text.h"

namespace followspot {
namespace {

using Known = Calibration::Known;

/// Empty if the aspect ratio differs. An imported lens that has no image size is assumed to be for this one.
std::optional<PinholeModel> rescaled_lens(PinholeModel lens, Size size) {
    constexpr double aspect_tolerance = 0.006;
    if (lens.size.width == 0) lens.size = size;
    const double aspect_change = 1.0 * size.width * lens.size.height / size.height / lens.size.width;
    if (std::abs(aspect_change - 1) > aspect_tolerance) return std::nullopt;
    return lens.resized(size);
}

std::optional<PinholeModel> measured_camera(const std::optional<Calibration>& previous, Size size) {
    return previous && previous->camera_measured ? rescaled_lens(previous->camera, size) : std::nullopt;
}

void copy_delay_and_height(const std::optional<Calibration>& previous, Calibration& calibration) {
    if (!previous) return;
    calibration.light_delay = previous->light_delay;
    calibration.exposure_time = previous->exposure_time;
    calibration.readout = previous->readout;
    if (calibration.known > Known::plane) calibration.height_m = previous->height_m;
}

/// Parameters: small rotations of the camera and of the projector, and a translation of the camera.
CalibrationModel bumped_rig_model(const Calibration& before) {
    const auto evaluate = [before](const ParameterVector& x) {
        Calibration moved = before;
        moved.camera = rotated(before.camera, vec3_at(x, 0));
        moved.projector = rotated(before.projector, vec3_at(x, 3));
        moved.camera.position = moved.camera.position + vec3_at(x, 6);
        return moved;
    };
    return {evaluate, {1, 1, 1, 1, 1, 1, 10, 10, 10}};
}

/// Parameters: the floor plane, and a small rotation of the projector relative to the camera.
CalibrationModel new_floor_model(const Calibration& before) {
    const auto evaluate = [before](const ParameterVector& x) {
        constexpr double initial_inverse_distance_per_m = 0.3;
        Calibration moved = before;
        moved.projector = rotated(before.projector, vec3_at(x, 3));
        moved.known = Known::space;
        return to_floor_frame(moved, before.camera.forward * initial_inverse_distance_per_m + vec3_at(x, 0));
    };
    return {evaluate, {0, 0, 0, 100, 100, 100}};
}

/// In order of how much of `previous` they keep, the most first.
std::vector<CalibrationModel> candidate_models(const Calibration& previous, const MatchSplit& split,
                                               std::span<const Match> floor) {
    const std::optional<PinholeModel> camera = measured_camera(previous, split.camera);
    if (!camera) return {};
    std::vector<CalibrationModel> models;
    const bool has_pose = previous.known == Known::space || previous.known == Known::lenses;
    if (const auto projector = has_pose ? rescaled_lens(previous.projector, split.projector) : std::nullopt) {
        const Calibration before{*camera, *projector};
        if (previous.known == Known::space) models.push_back(bumped_rig_model(before));
        models.push_back(new_floor_model(before));
    }
    models.push_back(homography_model(floor, *camera, true, split.projector, 0));
    return models;
}

Calibration refit_with_known_lenses(const Calibration& plane, const Calibration& previous, const MatchSplit& split) {
    constexpr double extra_error_fraction = 0.25, max_camera_height_m = 200;
    const std::vector<Match> floor = subsample(find_inliers(split.tolerance_px, plane, split.training), 1000);
    const double max_error_px = std::hypot(rms_error_px(plane, floor), extra_error_fraction * split.tolerance_px);
    for (CalibrationModel& model : candidate_models(previous, split, floor)) {
        model.fit(floor, 25);
        const Calibration found = model.estimate();
        if (rms_error_px(found, floor) <= max_error_px && found.camera.position.z < max_camera_height_m) return found;
    }
    return plane;
}

void warn_of_dropped_parts(const Calibration& previous, const Calibration& current, CalibrationResult& result) {
    if (previous.camera_measured && !current.camera_measured)
        result.advice.emplace_back("The saved camera lens data no longer matches the camera, so it was discarded.");
    if (previous.known == Known::heights)
        result.advice.emplace_back("To light objects above the floor, repeat the raised board calibration.");
    if ((previous.known == Known::space || previous.known == Known::lenses) && current.known != Known::space)
        result.advice.emplace_back(
            "The saved 3D calibration no longer applies. To light objects above the floor, repeat it.");
}

void check_quality(const MatchSplit& split, CalibrationResult& result) {
    constexpr double min_inlier_share = 0.25, max_error_fraction = 0.6, min_area = 0.04, good_fraction = 0.6,
                     good_area = 0.3;
    const double plane_area =
        static_cast<double>(std::ranges::count_if(result.map, &ErrorCell::fits)) * result.map.at(0).area.area();
    if (result.inlier_share < min_inlier_share)
        refuse("only ", percent(result.inlier_share),
               " of the points are on one flat surface: clear the floor, keep the camera and projector still, and do "
               "not change the room's lighting");
    if (result.error_px > max_error_fraction * split.tolerance_px)
        refuse("the error of ", fixed(result.error_px, 2),
               " px is too large: focus the camera and the projector, dim the room, and use a flat, matt surface");
    if (plane_area < min_area)
        refuse("the lit floor fills only ", percent(plane_area),
               " of the camera's image: move the camera closer, or zoom in");
    if (result.inlier_share < good_fraction)
        result.advice.push_back(
            text(percent(1 - result.inlier_share),
                 " of the points are not on the surface that was found. Check that this surface is the floor."));
    if (result.coverage < good_fraction)
        result.advice.emplace_back(
            "The camera did not see much of the projection. To use all of it, widen the camera's view or clear the "
            "floor.");
    if (plane_area < good_area)
        result.advice.push_back(text("The projection fills only ", percent(plane_area),
                                     " of the camera's image. Zoom in for more precise tracking."));
}

/// Parameters: the projector's position and the floor's tilt, relative to the camera. The floor's homography is kept.
CalibrationModel parallax_model(Calibration floor, double camera_height_m) {
    floor.known = Known::heights;
    const auto evaluate = [=](const ParameterVector& x) {
        Calibration result = floor;
        const Vec3 downward = rotated(Vec3{0, 0, -1}, {x[3], x[4], 0}) * (1 / camera_height_m), offset = vec3_at(x, 0);
        // The projector moves away from the camera, but each point of the floor must keep its projector pixel.
        for (Vec3* axis : {&result.projector.right, &result.projector.down, &result.projector.forward})
            *axis = *axis + downward * (axis->dot(offset) / (1 - downward.dot(offset)));
        result.projector.position = result.camera.position + offset;
        return to_floor_frame(result, downward);
    };
    return {evaluate, {0, 0, 0.02, 0.05, 0.05}};
}

/// The same homography for the floor, with the projector moved to the camera's position.
Calibration without_parallax(Calibration calibration) {
    const Vec3 offset = calibration.projector.position - calibration.camera.position;
    for (Vec3* axis : {&calibration.projector.right, &calibration.projector.down, &calibration.projector.forward})
        axis->z += axis->dot(offset) / calibration.camera.position.z;
    calibration.projector.position = calibration.camera.position;
    return calibration;
}

/// The dominant plane among the matches that are off the floor.
std::vector<Match> find_board_matches(const Matches& matches, const Calibration& floor, double tolerance_px) {
    constexpr double min_fraction = 0.03;
    const std::vector<Match> all = subsample(matches.points, 20000);
    std::vector<Match> off_floor;
    std::ranges::copy_if(all, std::back_inserter(off_floor),
                         [&](const Match& match) { return reprojection_error_px(floor, match) > tolerance_px; });
    const auto is_enough = [&] {
        return static_cast<double>(off_floor.size()) > min_fraction * static_cast<double>(all.size());
    };
    if (is_enough())
        off_floor = find_inliers(
            tolerance_px / 2,
            homography_model(off_floor, floor.camera, true, matches.projector, tolerance_px / 2).estimate(), off_floor);
    if (!is_enough())
        refuse(
            "no raised board was found: use a larger one, or raise it higher. If the camera and projector are so close "
            "together that height makes no difference, skip this step");
    return off_floor;
}

/// A few clicked points can tell a fisheye's focal length, but not the rest of it.
Calibration fisheye_if_better(const Matches& matches, const Calibration& standard) {
    constexpr double good_px = 1, clicked_centre_weight = 20, fixed_weight = 1e6;
    const double standard_px = rms_error_px(standard, matches.points);
    if (standard_px < good_px) return standard;
    std::optional<CalibrationModel> model = fisheye_model(matches.points, matches.camera, matches.projector, 0);
    if (!model) return standard;
    std::fill(model->prior_weights.end() - 7, model->prior_weights.end() - 5, clicked_centre_weight);
    std::fill(model->prior_weights.end() - 5, model->prior_weights.end(), fixed_weight);
    model->fit(matches.points, 20);
    const Calibration found = model->estimate();
    return is_wide(found.camera) && rms_error_px(found, matches.points) < standard_px / 3 ? found : standard;
}

}  // namespace

Calibration rescale_calibration(Calibration calibration, Size camera, Size output) {
    const auto fit = [](PinholeModel& lens, Size size, const char* name) {
        if (size.width == 0) return;
        const std::optional<PinholeModel> resized = rescaled_lens(lens, size);
        if (!resized)
            fail("it was made with the ", name, " at ", lens.size.width, "x", lens.size.height, ", and ", size.width,
                 "x", size.height,
                 " has a different aspect ratio: go back to the original resolution, or calibrate again");
        lens = *resized;
    };
    fit(calibration.camera, camera, "camera");
    if (calibration.known != Known::camera) fit(calibration.projector, output, "projector");
    return calibration;
}

CalibrationResult solve_floor(const Matches& matches, const std::optional<Calibration>& previous) {
    return catch_refusal([&](CalibrationResult& result) {
        const MatchSplit split(matches);
        Calibration found = fit_dominant_plane(split);
        if (previous) found = refit_with_known_lenses(found, *previous, split);
        evaluate_held_out(found, split, {}, result);
        check_not_collinear(find_inliers(split.tolerance_px, found, split.training), split.camera, split.projector);
        check_quality(split, result);
        copy_delay_and_height(previous, found);
        if (previous) warn_of_dropped_parts(*previous, found, result);
        result.calibration = found;
        result.summary = text("Floor calibrated", found.camera.fisheye ? " through a fisheye lens" : "", ": error ",
                              fit_summary(result));
    });
}

CalibrationResult solve_raised(const Matches& matches, const Calibration& floor, const RaisedBoard& board) {
    return catch_refusal([&](CalibrationResult& result) {
        constexpr double min_inlier_share = 0.8;
        if (!floor.maps()) refuse("calibrate the floor first");
        const Calibration flat = without_parallax(rescale_calibration(floor, matches.camera, matches.projector));
        const double camera_m = board.camera_height_m > 0 ? board.camera_height_m : flat.camera.position.z;
        if (!(board.height_m > 0 && board.height_m < 0.9 * camera_m))
            refuse(
                "the board must be above the floor and well below the camera: check the heights of the board and the "
                "camera");
        const double tolerance_px = MatchSplit(matches).tolerance_px;
        MatchSplit split({matches.camera, matches.projector, find_board_matches(matches, flat, tolerance_px)});
        check_not_collinear(split.training, split.camera, split.projector);
        const Surface raised{.offset_m = board.height_m};
        CalibrationModel model = parallax_model(flat, camera_m);
        model.fit(subsample(split.training, 1000), 40, raised);
        evaluate_held_out(model.estimate(), split, raised, result);
        if (result.inlier_share < min_inlier_share || result.error_px > tolerance_px / 2)
            refuse(
                "the board does not match the floor calibration: level it, or calibrate the floor again if the "
                "camera or projector has moved");
        if (board.camera_height_m == 0 && floor.known == Known::plane)
            result.advice.emplace_back(
                "To light objects higher than the board, enter the camera's height and repeat this.");
        result.calibration = model.estimate();
        result.summary = "Raised board calibrated: error " + fit_summary(result);
    });
}

Pattern cross_pattern(Size output, int count) {
    constexpr std::array<std::array<int, 2>, 9> eighths{
        {{1, 1}, {7, 1}, {7, 7}, {1, 7}, {4, 4}, {4, 1}, {7, 4}, {4, 7}, {1, 4}}};
    Pattern pattern{.kind = Pattern::Kind::crosses, .mark_count = std::clamp<int>(count, 4, eighths.size())};
    for (int i = 0; i < pattern.mark_count; ++i)
        pattern.marks[i] = {eighths[i][0] * output.width / 8, eighths[i][1] * output.height / 8};
    return pattern;
}

Vec2 cross_centre(const Pattern& crosses, int index) {
    return {crosses.marks.at(index)[0] + 0.5, crosses.marks.at(index)[1] + 0.5};
}

CalibrationResult solve_by_hand(const Matches& matches, const std::optional<Calibration>& previous) {
    return catch_refusal([&](CalibrationResult& result) {
        constexpr double max_error_fraction = 0.01, fixed_weight = 1e6;
        constexpr Vec2 patch_size{0.04, 0.04};
        const std::vector<Match>& points = matches.points;
        const auto count = static_cast<double>(points.size());
        if (count < 4) refuse("match at least four crosses");
        // A homography needs four points with no three collinear, so the test is made with each point left out in turn.
        for (int left_out = 0; left_out < std::ssize(points); ++left_out) {
            std::vector<Match> others = points;
            others.erase(others.begin() + left_out);
            check_not_collinear(others, matches.camera, matches.projector);
        }
        const std::optional<PinholeModel> camera = measured_camera(previous, matches.camera);
        CalibrationModel model = homography_model(points, camera.value_or(default_intrinsics(matches.camera)),
                                                  camera.has_value(), matches.projector, 0);
        const bool fits_distortion = count >= 7 && !camera;
        std::fill(model.prior_weights.end() - (fits_distortion ? 4 : 5), model.prior_weights.end(), fixed_weight);
        model.fit(points, 20);
        Calibration found = fits_distortion ? fisheye_if_better(matches, model.estimate()) : model.estimate();
        const double tolerance_px = max_error_fraction * matches.projector.width, rms = rms_error_px(found, points);
        result.error_px = count > 4 ? rms * std::sqrt(count / (count - 4)) : 0;
        for (const Match& match : points) {
            const Vec2 position{match.camera.x / matches.camera.width, match.camera.y / matches.camera.height};
            result.map.push_back({box_around(position, patch_size), reprojection_error_px(found, match),
                                  reprojection_error_px(found, match) < tolerance_px});
        }
        if (!(std::max(rms, result.error_px) < tolerance_px))
            refuse(
                "the clicked points disagree: check that each is on the right cross, and that all the crosses are on "
                "one flat surface");
        copy_delay_and_height(previous, found);
        if (previous) warn_of_dropped_parts(*previous, found, result);
        result.inlier_share = 1;
        result.calibration = found;
        result.summary = count > 4 ? "Calibrated by hand: error " + fixed(result.error_px, 1) + " px"
                                   : "Calibrated by hand. To measure the error, match five or more crosses";
    });
}

}  // namespace followspot
