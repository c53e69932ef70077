#pragma once

#include <functional>

#include "track/light_response.h"
#include "world/appearance.h"
#include "world/detection.h"
#include "world/frame.h"

namespace followspot {

/// What the projector threw while a frame was exposed.
struct ThrownLight {
    Frame picture;  ///< It has no pixels if nothing is known.
    /// For an object's box, the map from the camera's pixels to the picture, whose corners are (0, 0) and (1, 1).
    std::function<Affine(const Box&)> to_picture;
};

/// Samples each detection's appearance from the camera's image, and takes our own light out of it. For the frames of
/// one observer, in order.
class AppearanceReader {
public:
    /// One for each detection, or none if the frame has no pixels.
    std::vector<Appearance> read(const Frame& frame, std::span<const Detection> detections, const ThrownLight& light);

private:
    using Patches = std::array<std::optional<LightResponse::Patch>, Appearance::bands>;

    /// A detection of the frame before, and how it last looked under a light that held still.
    struct Sighting {
        Box box{};
        Patches patches;
        std::array<std::pair<std::optional<LightResponse::Patch>, TimePoint>, Appearance::bands> steady;
    };

    void learn_response(Sighting& sighting, const Patches& before, TimePoint exposure);

    LightResponse response_;
    std::vector<Sighting> last_;
    Frame view_;  ///< Without its pixels.
};

}  // namespace followspot
