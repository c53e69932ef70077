#include "track/prop_filter.h"

#include <algorithm>

namespace followspot {
namespace {

/// What the filter took for noise is gone from the path by the time that light can land.
Path starting_at(Vec2 measured, Path path) {
    constexpr double left_after_a_step = 0.25;
    path.points[1] = path.points[1] + (measured - path.points[0]) * left_after_a_step;
    path.points[0] = measured;
    return path;
}

Quad corners_at(const PropPath& path, std::size_t step) {
    Quad corners;
    std::ranges::transform(path.corners, corners.begin(), [&](const Path& corner) { return corner.points[step]; });
    return corners;
}

bool is_clockwise(const Quad& quad) {
    const Vec2 falling = quad[2] - quad[0], rising = quad[3] - quad[1];
    return falling.x * rising.y > falling.y * rising.x;
}

/// A prop is lost when it turns its edge to the camera. Its content must not go on, and turn inside out.
void stop_before_folding(PropPath& path) {
    const bool clockwise = is_clockwise(corners_at(path, 0));
    bool folded = false;
    for (std::size_t step = 1; step < path.size.points.size(); ++step) {
        const Quad corners = corners_at(path, step);
        folded = folded || !is_convex(corners) || is_clockwise(corners) != clockwise;
        if (!folded) continue;
        for (Path& corner : path.corners) corner.points[step] = corner.points[step - 1];
        if (path.surfaces) path.surfaces->set(step, path.surfaces->at((step - 1) * Path::step));
    }
}

/// The least and the greatest coordinates.
std::pair<Vec2, Vec2> extent_of(const Quad& quad) {
    const auto [left, right] = std::ranges::minmax(quad, {}, &Vec2::x);
    const auto [top, bottom] = std::ranges::minmax(quad, {}, &Vec2::y);
    return {{left.x, top.y}, {right.x, bottom.y}};
}

/// The measured box goes along with the corners. Returns the path of its centre.
Path carry_box(const Box& box, PropPath& path) {
    const auto [first_low, first_high] = extent_of(corners_at(path, 0));
    Path centre;
    for (std::size_t step = 0; step < centre.points.size(); ++step) {
        const auto [low, high] = extent_of(corners_at(path, step));
        const Vec2 size = box.size() + (high - low) - (first_high - first_low);
        centre.points[step] = box.centre() + (low + high - first_low - first_high) * 0.5;
        path.size.points[step] = {std::max(size.x, 0.0), std::max(size.y, 0.0)};
    }
    return centre;
}

bool can_know_pose(const PropSighting& sighting, const VenueCamera& camera) {
    return camera.known == Calibration::Known::space && camera.lens_measured && sighting.size_m.x > 0 &&
           sighting.size_m.y > 0;
}

}  // namespace

void PropFilter::follow(Track& track, const Box& box, const PropSighting& sighting, const VenueCamera& camera,
                        const Framing& framing, double seconds) {
    track.measured = box;
    track.size = box.size();
    track.surface.reset();
    if (!sighting.corners) {
        PathFilter& filter = as<PathFilter>();
        filter.correct(box.centre(), seconds);
        track.path = starting_at(box.centre(), filter.path());
        track.corners = {};
        track.prop_path.reset();
        return;
    }
    const Quad& corners = *sighting.corners;
    PropPath path;
    if (can_know_pose(sighting, camera)) {
        PlaneFilter& filter = as<PlaneFilter>();
        filter.correct(corners, sighting.size_m, camera.lens, framing, seconds);
        path = filter.path();
        track.surface = path.surfaces->at({});
        track.position = filter.position();
    } else {
        QuadFilter& filter = as<QuadFilter>();
        filter.correct(corners, seconds);
        path.corners = filter.paths();
    }
    track.corners.known = true;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        path.corners[i] = starting_at(corners[i], path.corners[i]);
        track.corners.offsets[i] = corners[i] - box.centre();
    }
    stop_before_folding(path);
    track.path = carry_box(box, path);
    track.prop_path = std::make_shared<const PropPath>(path);
}

}  // namespace followspot
