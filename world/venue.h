#pragma once

#include <span>
#include <vector>

#include "world/calibration.h"
#include "world/view.h"

namespace followspot {

/// The most that a show may have.
inline constexpr std::size_t max_cameras = 1, max_outputs = 1;

struct VenueCamera {
    PinholeModel lens;
    Calibration::Known known = Calibration::Known::plane;
    bool lens_measured = false;  ///< Otherwise its focal length is a guess.
    bool calibrated = false;     ///< Otherwise it looks at the unit plane.
    Duration readout{};          ///< Its last row is exposed this much after its first.
};

/// Cameras, projectors and surfaces in one frame of reference, in metres with z up.
struct Venue {
    std::vector<VenueCamera> cameras;
    std::vector<PinholeModel> projectors;
    std::vector<Surface> surfaces;  ///< Objects are on the first unless their tracks say otherwise.
};

/// From each camera's view and each output's calibration, which is against the first camera. What has none hangs a
/// metre above the unit plane, a square metre of floor that its image fills. So an uncalibrated camera's whole image,
/// as it is turned, is stretched over the output.
Venue make_venue(std::span<const View> views, std::span<const std::optional<Calibration>> calibrations);

/// One camera that is not turned, and the most projectors, of which this calibrates the first.
Venue make_venue(const std::optional<Calibration>& calibration = {});

/// A pixel's way from the image that one camera's observers see, over a surface, to a projector.
struct Sightline {
    const Venue& venue;
    std::size_t camera = 0;
    Framing framing;
    Surface surface = venue.surfaces.front();

    /// In the output, whose corners are (0, 0) and (1, 1).
    Vec2 to_output(Vec2 pixel, std::size_t projector = 0) const;

    /// The point of the surface. A ray that never meets it ends far away.
    Vec3 to_venue(Vec2 pixel) const;

    /// In the pixels of the camera's lens.
    Vec2 to_lens(Vec2 pixel) const;
};

}  // namespace followspot
