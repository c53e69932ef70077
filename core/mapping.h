#pragma once

#include <optional>

#include "core/lens.h"

namespace followspot {

struct Calibration {
    Lens camera, projector;
    double height_m = 0;  ///< Of the things to be lit.
};

/// From the image that detection sees to the output, whose corners are (0, 0) and (1, 1).
/// With no calibration the whole image, as it is turned, is stretched over the output.
inline Vec2 to_output(const std::optional<Calibration>& calibration, const Framing& framing, Vec2 pixel) {
    if (!calibration) return framing.to_whole(pixel);
    const auto& [camera, projector, height_m] = *calibration;
    const Vec2 sensor = framing.to_sensor(pixel);
    const Vec2 lit =
        projector.project(camera.at_height({sensor.x * camera.size.width, sensor.y * camera.size.height}, height_m));
    return {lit.x / projector.size.width, lit.y / projector.size.height};
}

}  // namespace followspot
