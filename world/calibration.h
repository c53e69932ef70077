#pragma once

#include <optional>

#include "core/time.h"
#include "world/pinhole_model.h"

namespace followspot {

/// How the camera's pixels relate to the projector's.
///
/// Every method gives two lenses over the floor z = 0, and `known` says how much of that was measured.
struct Calibration {
    enum class Known {
        camera,   ///< An imported lens. It maps nothing yet.
        lenses,   ///< Both lenses and their relative pose, but no floor. It maps nothing yet.
        plane,    ///< One plane. Both lenses are put at one place, so that every surface maps alike.
        heights,  ///< That, and how the light must shift with height.
        space     ///< Everything, in metres.
    };

    PinholeModel camera, projector;
    double height_m = 0;  ///< Of the things to be lit, unless their tracks say otherwise.
    Known known = Known::space;
    bool camera_measured = true;  ///< Otherwise its focal length is a guess, which the projector's axes make up for.
    /// From vblank to photon on the clock of the camera's time stamps, if it was measured.
    std::optional<Duration> light_delay;
    /// The camera's exposure time at that measurement, if it was known.
    std::optional<Duration> exposure_time;
    /// How much less that delay is in the sensor's last row than in its first, as under a rolling shutter.
    Duration readout{};

    bool maps() const { return known >= Known::plane; }
    Surface own_surface() const { return {.offset_m = height_m}; }

    /// From a camera pixel to a projector pixel, both counted from their images' corners.
    Vec2 map(Vec2 pixel, const Surface& surface) const { return transfer(camera, projector, pixel, surface); }
};

/// The part of the sensor's image, from (0, 0) to (1, 1), in which the projector can light things at the calibration's
/// own height. All of it if the two do not overlap, or if the camera looks along the floor, at things that stand up.
Box projected_area(const Calibration& calibration);

}  // namespace followspot
