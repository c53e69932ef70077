#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/gap.h"
#include "world/calibration.h"
#include "world/view.h"

namespace followspot {

/// The most that a show may have.
inline constexpr std::size_t max_cameras = 8;

struct VenueCamera {
    PinholeModel lens;
    Calibration::Known known = Calibration::Known::plane;
    bool lens_measured = false;  ///< Otherwise its focal length is a guess.
    bool calibrated = false;     ///< Otherwise it looks at the unit plane.
    Duration readout{};          ///< Its last row is exposed this much after its first.
};

/// How one projector's light joins that of the others. Amounts of light are in the unit of `brightness`.
struct Beam {
    /// Projectors are blended with those that find their overlaps in the same way.
    enum class Overlap { none, by_area, by_lens };

    Overlap overlap = Overlap::none;
    Box area{0, 0, 1, 1};         ///< The part that it shows of the picture that its lens stands for.
    double brightness = 1;        ///< Zero if it gives the stage no light, as when it is unplugged.
    double own_black = 0;         ///< What it gives when it is sent black.
    double white = 1, black = 0;  ///< What those that are blended should give together, everywhere.

    /// From the picture to the output, both from (0, 0) to (1, 1), and back.
    Vec2 in_output(Vec2 place) const {
        return {(place.x - area.x0) / area.width(), (place.y - area.y0) / area.height()};
    }
    Vec2 in_picture(Vec2 place) const { return {area.x0 + place.x * area.width(), area.y0 + place.y * area.height()}; }
};

/// Cameras, projectors and surfaces in one frame of reference, in metres with z up.
struct Venue {
    std::vector<VenueCamera> cameras;
    std::vector<PinholeModel> projectors;
    std::vector<Surface> surfaces;          ///< Objects are on the first unless their tracks say otherwise.
    std::array<Beam, max_outputs> beams{};  ///< By projector.
    std::vector<std::string> problems;      ///< Which devices have no place in it, and what to do.
};

/// From each camera's view and each output's calibration, which is against the first camera. Any further camera has its
/// lens from one of `further_cameras`, which has an entry for every camera or none. What has no calibration hangs a
/// metre above the unit plane, a square metre of floor that its image fills. So an uncalibrated camera's whole image,
/// as it is turned, is stretched over the output.
Venue make_venue(std::span<const View> views, std::span<const std::optional<Calibration>> calibrations,
                 std::span<const std::optional<Calibration>> further_cameras = {});

/// One camera that is not turned, and the most projectors, of which this calibrates the first.
Venue make_venue(const std::optional<Calibration>& calibration = {});

/// A pixel's way from the image that one camera's observers see, over a surface, to a projector.
struct Sightline {
    const Venue& venue;
    std::size_t camera = 0;
    Framing framing;
    Surface surface = venue.surfaces.front();

    /// In the projector's picture, whose corners are (0, 0) and (1, 1).
    Vec2 to_output(Vec2 pixel, std::size_t projector = 0) const;

    /// The point of the surface. A ray that never meets it ends far away.
    Vec3 to_venue(Vec2 pixel) const;

    /// In the pixels of the camera's lens.
    Vec2 to_lens(Vec2 pixel) const;
};

}  // namespace followspot
