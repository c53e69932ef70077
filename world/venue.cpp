#include "world/venue.h"

#include <algorithm>

#include "core/error.h"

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

VenueCamera camera_of(const Calibration& calibration) {
    return {calibration.camera, calibration.known, calibration.camera_measured, true, calibration.readout};
}

bool is_same_place(const PinholeModel& one, const PinholeModel& other) {
    return (one.position - other.position).length() + (one.forward - other.forward).length() < 1e-3;
}

}  // namespace

Venue make_venue(std::span<const View> views, std::span<const std::optional<Calibration>> calibrations,
                 std::span<const std::optional<Calibration>> further_cameras) {
    Venue venue{.surfaces = {Surface()}};
    for (const View& view : views) venue.cameras.push_back({over_unit_plane(view)});
    const auto first = std::ranges::find_if(calibrations, [](const auto& one) { return one.has_value(); });
    if (first != calibrations.end()) {
        venue.cameras.at(0) = camera_of(**first);
        venue.surfaces.front() = (*first)->own_surface();
    }
    const auto report = [&](const char* kind, std::size_t index, const char* problem) {
        venue.problems.push_back(text(kind, index + 1, problem, "; run 'followspot calibrate SHOW --venue'"));
    };
    for (const std::optional<Calibration>& own : calibrations) {
        if (own && !is_same_place(own->camera, (*first)->camera))
            report("output ", venue.projectors.size(), " was calibrated apart from the others, so its light will miss");
        if (!own && first != calibrations.end())
            report("output ", venue.projectors.size(), " has no calibration as others have, so its light will miss");
        venue.projectors.push_back(own ? own->projector : over_unit_plane({}));
    }
    for (std::size_t camera = 1; camera < views.size() && first != calibrations.end(); ++camera) {
        if (camera < further_cameras.size() && further_cameras[camera]) {
            venue.cameras[camera] = camera_of(*further_cameras[camera]);
        } else {
            report("camera ", camera, " has no calibration, so what it sees is not lit");
        }
    }
    return venue;
}

Venue make_venue(const std::optional<Calibration>& calibration) {
    Venue venue = make_venue(std::array{View()}, std::array{calibration});
    venue.projectors.resize(max_outputs, over_unit_plane({}));
    for (Beam& beam : std::span(venue.beams).subspan(1)) beam.brightness = 0;
    return venue;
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
