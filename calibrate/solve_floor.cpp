// The floor, from one pass of Gray codes or by hand, and the pass over a raised board.

#include <algorithm>

#include "calibrate/plane_fit.h"
#include "calibrate/solvers.h"
#include "core/text.h"

namespace followspot {
namespace {

using Known = Calibration::Known;

/// An imported lens may not say what size it is for.
std::optional<PinholeModel> lens_for(PinholeModel lens, Size size) {
    constexpr double shape_tolerance = 0.006;
    if (lens.size.width == 0) lens.size = size;
    const double stretch = 1.0 * size.width * lens.size.height / size.height / lens.size.width;
    if (std::abs(stretch - 1) > shape_tolerance) return std::nullopt;
    return lens.resized(size);
}

std::optional<PinholeModel> measured_camera(const std::optional<Calibration>& previous, Size size) {
    return previous && previous->camera_measured ? lens_for(previous->camera, size) : std::nullopt;
}

void keep_the_rest(const std::optional<Calibration>& previous, Calibration& calibration) {
    if (!previous) return;
    calibration.light_delay = previous->light_delay;
    if (calibration.known > Known::plane) calibration.height_m = previous->height_m;
}

/// The floor is where it was, and the lenses have been knocked.
CalibrationModel knocked(const Calibration& before) {
    const auto member = [before](const Numbers& x) {
        Calibration result = before;
        result.camera = turned(before.camera, three(x, 0));
        result.projector = turned(before.projector, three(x, 3));
        result.camera.position = result.camera.position + three(x, 6);
        return result;
    };
    return {member, {1, 1, 1, 1, 1, 1, 10, 10, 10}};
}

/// The lenses are as they were to one another, or nearly, and the floor is new.
CalibrationModel over_new_floor(const Calibration& before) {
    const auto member = [before](const Numbers& x) {
        constexpr double usual_per_m = 0.3;
        Calibration result = before;
        result.projector = turned(before.projector, three(x, 3));
        result.known = Known::space;
        return on_floor(result, before.camera.forward * usual_per_m + three(x, 0));
    };
    return {member, {0, 0, 0, 100, 100, 100}};
}

/// The one that knows most comes first.
std::vector<CalibrationModel> families_from(const Calibration& previous, const Samples& samples,
                                            std::span<const Match> floor) {
    const std::optional<PinholeModel> camera = measured_camera(previous, samples.camera);
    if (!camera) return {};
    std::vector<CalibrationModel> families;
    const bool has_pose = previous.known == Known::space || previous.known == Known::lenses;
    if (const auto projector = has_pose ? lens_for(previous.projector, samples.projector) : std::nullopt) {
        const Calibration before{*camera, *projector};
        if (previous.known == Known::space) families.push_back(knocked(before));
        families.push_back(over_new_floor(before));
    }
    families.push_back(plane_family(floor, *camera, true, samples.projector, 0));
    return families;
}

Calibration with_known_lenses(const Calibration& plane, const Calibration& previous, const Samples& samples) {
    constexpr double allowed_share = 0.25, farthest_m = 200;
    const std::vector<Match> floor = thinned(within(samples.tolerance_px, plane, samples.fitted), 1000);
    const double allowed_px = std::hypot(rms_px(plane, floor), allowed_share * samples.tolerance_px);
    for (CalibrationModel& family : families_from(previous, samples, floor)) {
        family.fit(floor, 25);
        const Calibration found = family.best();
        if (rms_px(found, floor) <= allowed_px && found.camera.position.z < farthest_m) return found;
    }
    return plane;
}

void say_what_is_lost(const Calibration& previous, const Calibration& now, CalibrationResult& verdict) {
    if (previous.camera_measured && !now.camera_measured)
        verdict.advice.emplace_back(
            "The camera's lens as it was measured or imported no longer fits, and was dropped.");
    if (previous.known == Known::heights)
        verdict.advice.emplace_back("Repeat the pass on the raised board, to light things above the floor.");
    if ((previous.known == Known::space || previous.known == Known::lenses) && now.known != Known::space)
        verdict.advice.emplace_back(
            "The 3D calibration does not hold for this one: repeat it, to light things above the floor.");
}

void weigh(const Samples& samples, CalibrationResult& verdict) {
    constexpr double least_share = 0.25, most_error = 0.6, least_area = 0.04, good_share = 0.6, good_area = 0.3;
    const double seen =
        static_cast<double>(std::ranges::count_if(verdict.map, &Patch::fits)) * verdict.map.at(0).area.area();
    if (verdict.inlier_share < least_share)
        refuse("only ", percent(verdict.inlier_share),
               " of the points lie in one plane: clear the floor, and keep the rig and the room's light still");
    if (verdict.error_px > most_error * samples.tolerance_px)
        refuse("the error is ", fixed(verdict.error_px, 2),
               " px: focus both lenses, dim the room, and use a flat, matt surface");
    if (seen < least_area)
        refuse("the plane fills only ", percent(seen), " of the camera's image: move the camera closer, or zoom in");
    if (verdict.inlier_share < good_share)
        verdict.advice.push_back(
            text(percent(1 - verdict.inlier_share),
                 " of the points are off the plane. Make sure that it is the floor that was found."));
    if (verdict.coverage < good_share)
        verdict.advice.emplace_back(
            "Much of the projection was not seen. Widen the camera's view, or clear the floor, if you need it all.");
    if (seen < good_area)
        verdict.advice.push_back(text("The projection fills only ", percent(seen),
                                      " of the camera's image. Zoom in, to track more finely."));
}

/// The unknowns are the projector's place and the floor's slope, as the camera sees them. The floor maps as before.
CalibrationModel raised_family(Calibration floor, double camera_height_m) {
    floor.known = Known::heights;
    const auto member = [=](const Numbers& x) {
        Calibration result = floor;
        const Vec3 downward = turned(Vec3{0, 0, -1}, {x[3], x[4], 0}) * (1 / camera_height_m), offset = three(x, 0);
        // From its new place the projector must see each point of the floor as it did from the camera's.
        for (Vec3* axis : {&result.projector.right, &result.projector.down, &result.projector.forward})
            *axis = *axis + downward * (axis->dot(offset) / (1 - downward.dot(offset)));
        result.projector.position = result.camera.position + offset;
        return on_floor(result, downward);
    };
    return {member, {0, 0, 0.02, 0.05, 0.05}};
}

/// The same mapping of the floor, with both lenses at the camera's place.
Calibration flattened(Calibration calibration) {
    const Vec3 offset = calibration.projector.position - calibration.camera.position;
    for (Vec3* axis : {&calibration.projector.right, &calibration.projector.down, &calibration.projector.forward})
        axis->z += axis->dot(offset) / calibration.camera.position.z;
    calibration.projector.position = calibration.camera.position;
    return calibration;
}

/// Of the points that are off the floor, those in the largest plane.
std::vector<Match> board_points(const Matches& matches, const Calibration& floor, double tolerance_px) {
    constexpr double least_share = 0.03;
    const std::vector<Match> all = thinned(matches.points, 20000);
    std::vector<Match> off;
    std::ranges::copy_if(all, std::back_inserter(off),
                         [&](const Match& one) { return miss_px(floor, one) > tolerance_px; });
    const auto is_enough = [&] {
        return static_cast<double>(off.size()) > least_share * static_cast<double>(all.size());
    };
    if (is_enough())
        off = within(tolerance_px / 2,
                     plane_family(off, floor.camera, true, matches.projector, tolerance_px / 2).best(), off);
    if (!is_enough())
        refuse(
            "no raised board was found: use a larger one, or raise it more. If the lenses are so close together "
            "that height makes no difference, this pass is not needed");
    return off;
}

}  // namespace

Calibration fitted_to(Calibration calibration, Size camera, Size output) {
    const auto fit = [](PinholeModel& lens, Size size, const char* name) {
        if (size.width == 0) return;
        const std::optional<PinholeModel> resized = lens_for(lens, size);
        if (!resized)
            fail("it was made with the ", name, " at ", lens.size.width, "x", lens.size.height, ", and ", size.width,
                 "x", size.height, " is another shape: go back to that, or calibrate again");
        lens = *resized;
    };
    fit(calibration.camera, camera, "camera");
    if (calibration.known != Known::camera) fit(calibration.projector, output, "projector");
    return calibration;
}

CalibrationResult solve_floor(const Matches& matches, const std::optional<Calibration>& previous) {
    return judged([&](CalibrationResult& verdict) {
        const Samples samples(matches);
        Calibration found = dominant_plane(samples);
        if (previous) found = with_known_lenses(found, *previous, samples);
        assess(found, samples, {}, verdict);
        check_spread(within(samples.tolerance_px, found, samples.fitted), samples.camera, samples.projector);
        weigh(samples, verdict);
        keep_the_rest(previous, found);
        if (previous) say_what_is_lost(*previous, found, verdict);
        verdict.calibration = found;
        verdict.summary = "The floor fits to " + figures_of(verdict);
    });
}

CalibrationResult solve_raised(const Matches& matches, const Calibration& floor, const RaisedBoard& board) {
    return judged([&](CalibrationResult& verdict) {
        constexpr double least_share = 0.8;
        if (!floor.maps()) refuse("calibrate the floor first");
        const Calibration flat = flattened(fitted_to(floor, matches.camera, matches.projector));
        const double camera_m = board.camera_height_m > 0 ? board.camera_height_m : flat.camera.position.z;
        if (!(board.height_m > 0 && board.height_m < 0.9 * camera_m))
            refuse("the board must be above the floor and well below the camera: give both heights");
        const double tolerance_px = Samples(matches).tolerance_px;
        Samples samples({matches.camera, matches.projector, board_points(matches, flat, tolerance_px)});
        check_spread(samples.fitted, samples.camera, samples.projector);
        const Surface raised{.offset_m = board.height_m};
        CalibrationModel family = raised_family(flat, camera_m);
        family.fit(thinned(samples.fitted, 1000), 40, raised);
        assess(family.best(), samples, raised, verdict);
        if (verdict.inlier_share < least_share || verdict.error_px > tolerance_px / 2)
            refuse(
                "the board does not agree with the floor: lay it level, and calibrate the floor again if the rig has "
                "moved");
        if (board.camera_height_m == 0 && floor.known == Known::plane)
            verdict.advice.emplace_back("For things higher than the board, repeat this with the camera's height.");
        verdict.calibration = family.best();
        verdict.summary = "The raised board fits to " + figures_of(verdict);
    });
}

Pattern hand_crosses(Size output, int count) {
    constexpr std::array<std::array<int, 2>, 9> eighths{
        {{1, 1}, {7, 1}, {7, 7}, {1, 7}, {4, 4}, {4, 1}, {7, 4}, {4, 7}, {1, 4}}};
    Pattern pattern{.kind = Pattern::Kind::crosses, .mark_count = std::clamp<int>(count, 4, eighths.size())};
    for (int i = 0; i < pattern.mark_count; ++i)
        pattern.marks[i] = {eighths[i][0] * output.width / 8, eighths[i][1] * output.height / 8};
    return pattern;
}

Vec2 cross_place(const Pattern& crosses, int index) {
    return {crosses.marks.at(index)[0] + 0.5, crosses.marks.at(index)[1] + 0.5};
}

CalibrationResult solve_by_hand(const Matches& matches, const std::optional<Calibration>& previous) {
    return judged([&](CalibrationResult& verdict) {
        constexpr double most_error_share = 0.01, rigid = 1e6;
        constexpr Vec2 patch{0.04, 0.04};
        const std::vector<Match>& points = matches.points;
        const auto count = static_cast<double>(points.size());
        if (count < 4) refuse("match at least four crosses");
        // A plane needs four points with no three in a line, so none may be all that keeps the others from being one.
        for (int left_out = 0; left_out < std::ssize(points); ++left_out) {
            std::vector<Match> others = points;
            others.erase(others.begin() + left_out);
            check_spread(others, matches.camera, matches.projector);
        }
        const std::optional<PinholeModel> camera = measured_camera(previous, matches.camera);
        CalibrationModel family = plane_family(points, camera.value_or(guessed_lens(matches.camera)),
                                               camera.has_value(), matches.projector, 0);
        const bool bends = count >= 7 && !camera;
        std::fill(family.stiffness.end() - (bends ? 4 : 5), family.stiffness.end(), rigid);
        family.fit(points, 20);
        Calibration found = family.best();
        const double tolerance_px = most_error_share * matches.projector.width, rms = rms_px(found, points);
        verdict.error_px = count > 4 ? rms * std::sqrt(count / (count - 4)) : 0;
        for (const Match& match : points) {
            const Vec2 place{match.camera.x / matches.camera.width, match.camera.y / matches.camera.height};
            verdict.map.push_back(
                {box_around(place, patch), miss_px(found, match), miss_px(found, match) < tolerance_px});
        }
        if (!(std::max(rms, verdict.error_px) < tolerance_px))
            refuse("the matches disagree: check that each is on its own cross, and that all are on one flat surface");
        keep_the_rest(previous, found);
        if (previous) say_what_is_lost(*previous, found, verdict);
        verdict.inlier_share = 1;
        verdict.calibration = found;
        verdict.summary = count > 4 ? "The crosses fit to " + fixed(verdict.error_px, 1) + " px"
                                    : "Four crosses always fit: match a fifth to learn the error";
    });
}

Calibration nudged(Calibration calibration, Vec2 shift_px) {
    calibration.projector.centre = calibration.projector.centre + shift_px;
    return calibration;
}

}  // namespace followspot
