#include "track/depth_estimator.h"

#include <algorithm>

#include "core/text.h"
#include "world/prop_path.h"

namespace followspot {
namespace {

using Known = Calibration::Known;
using Mode = DepthOptions::Mode;

constexpr Duration longest_jump = 900ms;

bool knows_sizes(const VenueCamera& camera) {
    return camera.known > Known::plane && camera.lens_measured;
}

bool looks_along_floor(const VenueCamera& camera) {
    constexpr double steepest = -0.94;
    return camera.known > Known::plane && camera.lens.forward.z > steepest;
}

/// The middles of its left, right, top and bottom sides.
std::array<Vec2, 4> sides_of(const Box& box) {
    const Vec2 centre = box.centre();
    return {{{box.x0, centre.y}, {box.x1, centre.y}, {centre.x, box.y0}, {centre.x, box.y1}}};
}

}  // namespace

std::string depth_problem(const DepthOptions& options, const VenueCamera& camera) {
    const bool stands = options.mode != Mode::height;
    if (!stands && options.height_m.value_or(0) == 0 && options.heights_m.empty() && options.sizes_m.empty()) return "";
    if (camera.known <= Known::plane)
        return "the depth settings have no effect until there is a 3D calibration, or a pass on a raised board";
    if (!options.sizes_m.empty() && !knows_sizes(camera))
        return "depth.sizes has no effect until there is a 3D calibration, or an imported camera lens";
    if (stands && !looks_along_floor(camera))
        return "depth.mode has no effect, since the camera looks down from above: give a height instead";
    return "";
}

void DepthEstimator::configure(const VenueCamera& camera, DepthOptions options) {
    const PinholeModel& lens = camera.lens;
    if ((lens.position - camera_.position).length() + (lens.forward - camera_.forward).length() > 0) stances_.clear();
    camera_ = lens;
    options_ = std::move(options);
    if (!knows_sizes(camera)) options_.sizes_m.clear();
    if (looks_along_floor(camera)) {
        heading_ = Vec3{lens.forward.x, lens.forward.y, 0}.unit();
    } else {
        options_.mode = Mode::height;
    }
}

void DepthEstimator::locate(WorldState& world, std::size_t camera) {
    std::erase_if(stances_,
                  [&](const auto& entry) { return std::ranges::count(world.tracks, entry.first, &Track::id) == 0; });
    for (Track& track : world.tracks) {
        // A prop's own pose is better than any guess.
        if (track.camera != camera || (track.prop_path && track.prop_path->surfaces)) continue;
        track.surface = surface_of(track, world.framings[camera], lower_case(world.class_name(track)));
        track.position = world.sightline(track).to_venue(track.path.points.front());
    }
}

std::optional<Surface> DepthEstimator::surface_of(const Track& track, const Framing& framing, const std::string& name) {
    if (options_.sizes_m.contains(name)) return from_size(track, framing, options_.sizes_m.at(name));
    if (options_.heights_m.contains(name)) return Surface{.offset_m = options_.heights_m.at(name)};
    if (options_.mode == Mode::feet) return from_feet(track, framing).value_or(upright_at(options_.upright_m));
    if (options_.mode == Mode::upright) return upright_at(options_.upright_m);
    if (options_.height_m) return Surface{.offset_m = *options_.height_m};
    return std::nullopt;
}

Vec2 DepthEstimator::in_sensor(const Framing& framing, Vec2 pixel) const {
    const Vec2 place = framing.to_sensor(pixel);
    return {place.x * camera_.size.width, place.y * camera_.size.height};
}

Surface DepthEstimator::from_size(const Track& track, const Framing& framing, double size_m) const {
    // A box grows as the card in it turns, and its corners stay as far apart.
    Quad corners = place(track, track.seen, {.on = false}).corners;
    for (Vec2& corner : corners) corner = camera_.ideal(in_sensor(framing, corner));
    const auto [a, b, c, d] = corners;
    const double span = std::max({(b - a + c - d).length() / 2, (d - a + c - b).length() / 2, 1e-4});
    return {camera_.forward, camera_.forward.dot(camera_.position) + size_m / span};
}

std::optional<Surface> DepthEstimator::from_feet(const Track& track, const Framing& framing) {
    constexpr double toes_m = 0.1, least_slope = 0.02, nearest_m = 0.5;
    constexpr Box in_view{0.005, 0.005, 0.995, 0.995};
    const auto ray_at = [&](Vec2 pixel) { return camera_.ray(in_sensor(framing, pixel)); };
    const Vec2 feet = std::ranges::min(sides_of(track.measured), {}, [&](Vec2 side) { return ray_at(side).z; });
    const Vec3 ray = ray_at(feet);
    if (ray.z < -least_slope) {
        const double measured_m = toes_m - camera_.position.z * ray.dot(heading_) / ray.z;
        const DepthState first{measured_m, 0, track.seen};
        FootEstimate& stance = stances_.try_emplace(track.id, FootEstimate{first, first}).first->second;
        // A box that the image's edge cuts off does not end at the feet.
        if (in_view.contains(framing.to_sensor(feet))) follow(stance, measured_m, track.seen);
    }
    const auto found = stances_.find(track.id);
    if (found == stances_.end()) return std::nullopt;
    const DepthState& course = found->second.latest;
    return upright_at(std::max(nearest_m, course.at(std::min(track.seen, course.time + longest_jump))));
}

/// Feet that leave the floor seem to move away, and more abruptly than anyone can. The figure then keeps its speed.
void DepthEstimator::follow(FootEstimate& stance, double measured_m, TimePoint seen) const {
    constexpr double place_s = 0.06, speed_s = 0.13, lift_off_m = 0.07, calm_m = 0.015, fall_m = 0.02, low_share = 0.7;
    constexpr Duration take_off = 100ms, rest = 30ms;
    DepthState& course = stance.latest;
    const Duration away = seen - course.time;
    if (away <= 0s) return;
    const double seconds = to_seconds(away), surprise_m = measured_m - course.at(seen);
    const double lift_m = camera_.position.z * surprise_m / measured_m;
    if (lift_m > stance.peak_m || lift_m < stance.low_m - fall_m)
        std::tie(stance.low_m, stance.low_time) = std::tie(lift_m, seen);
    stance.peak_m = std::max(stance.peak_m, lift_m);

    // Feet that have stopped falling have landed, even if that is not where they were expected to.
    const bool landed = away > take_off && stance.low_m < low_share * stance.peak_m && seen - stance.low_time > rest;
    if (landed || away > longest_jump) {
        const DepthState fresh{measured_m, course.speed + surprise_m / seconds, seen};
        stance = {fresh, fresh};
    } else if (lift_m > lift_off_m) {
        course = stance.calm;
    } else {
        const double trust = 1 - std::exp(-seconds / place_s);
        course = {course.at(seen) + trust * surprise_m, course.speed + trust * surprise_m / (speed_s + seconds), seen};
        if (lift_m < calm_m || seen - stance.calm.time > take_off) stance.calm = course;
        stance.peak_m = 0;
    }
}

Surface DepthEstimator::upright_at(double distance_m) const {
    return {heading_, heading_.dot(camera_.position) + distance_m};
}

}  // namespace followspot
