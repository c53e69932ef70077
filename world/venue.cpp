#include "world/venue.h"

#include <algorithm>

namespace followspot {
namespace {

PinholeModel over_unit_plane(const View& view) {
    PinholeModel lens{.size = {1, 1}, .focal = {1, 1}, .centre = {0.5, 0.5}, .position = {0, 0, 1}};
    const auto on_floor = [&](Vec2 axis) {
        const Vec2 along = turned(view, axis) - turned(view, {});
        return Vec3{along.x, -along.y, 0};
    };
    lens.right = on_floor({1, 0});
    lens.down = on_floor({0, 1});
    return lens;
}

}  // namespace

Venue make_venue(std::span<const View> views, std::span<const std::optional<Calibration>> calibrations) {
    Venue venue{.surfaces = {Surface()}};
    for (const View& view : views) venue.cameras.push_back({over_unit_plane(view)});
    for (const std::optional<Calibration>& calibration : calibrations) {
        venue.projectors.push_back(calibration ? calibration->projector : over_unit_plane({}));
        if (!calibration) continue;
        venue.cameras.at(0) = {calibration->camera, calibration->known, calibration->camera_measured, true,
                               calibration->readout};
        venue.surfaces.front() = calibration->own_surface();
    }
    return venue;
}

Venue make_venue(const std::optional<Calibration>& calibration) {
    return make_venue(std::array{View()}, std::array<std::optional<Calibration>, max_outputs>{calibration});
}

Vec2 Sightline::to_lens(Vec2 pixel) const {
    const Size size = venue.cameras[camera].lens.size;
    const Vec2 sensor = framing.to_sensor(pixel);
    return {sensor.x * size.width, sensor.y * size.height};
}

Vec2 Sightline::to_output(Vec2 pixel, std::size_t projector) const {
    const PinholeModel& lens = venue.projectors[projector];
    const Vec2 lit = transfer(venue.cameras[camera].lens, lens, to_lens(pixel), surface);
    return {lit.x / lens.size.width, lit.y / lens.size.height};
}

Vec3 Sightline::to_venue(Vec2 pixel) const {
    constexpr double far_m = 1000;
    const PinholeModel& lens = venue.cameras[camera].lens;
    const Vec3 ray = lens.ray(to_lens(pixel));
    const double distance_m = (surface.offset_m - surface.normal.dot(lens.position)) / surface.normal.dot(ray);
    return lens.position + ray * (distance_m > 0 ? std::min(distance_m, far_m) : far_m);
}

}  // namespace followspot
