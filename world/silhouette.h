#pragma once

#include <algorithm>

#include "world/observation.h"
#include "world/track.h"

namespace followspot {

/// Of one observation's masks, so many are copied for tracking.
inline constexpr std::size_t max_copied_masks = 32;
/// So many tracks have a silhouette. The rest of a crowd is drawn with the masks in the slot.
inline constexpr std::size_t max_silhouettes = 16;

/// One detection's mask, as the network gave it.
struct Mask {
    Box box;  ///< That it is stretched over.
    TimePoint exposure;
    std::array<std::uint8_t, static_cast<std::size_t>(mask_side) * mask_side> cells;
    bool seen_twice = false;  ///< The whole image and a close-up both showed the object clearly.
};

std::shared_ptr<Mask> copy_mask(const DetectionBlock& block, std::size_t index, const Box& box, TimePoint exposure);

/// The smallest box that holds both.
inline Box joined(const Box& a, const Box& b) {
    return {std::min(a.x0, b.x0), std::min(a.y0, b.y0), std::max(a.x1, b.x1), std::max(a.y1, b.y1)};
}

/// Intersection over union, roughly.
double overlap(const Mask& a, const Mask& b);

/// A track's outline at one exposure, and how each part of it is moving. In its camera's pixels.
struct Silhouette {
    static constexpr int max_side = 256, flow_side = 32;
    /// The value of `distances` for one cell.
    static constexpr float steps_per_cell = 128;

    TimePoint exposure;
    Box bounds{};  ///< Of the outline.

    Box area{};                           ///< That the square cells of `distances` cover.
    Size size;                            ///< Its width is even.
    std::vector<std::int16_t> distances;  ///< From the outline, and negative inside it. Row by row.

    Path drift;             ///< Of the whole, from (0, 0).
    Path centre;            ///< The track's path as it was then,
    TimePoint centre_seen;  ///< and its start.

    Box flow_area{};
    /// Each second, apart from the drift. Outside the outline it is that of the nearest part.
    std::array<std::array<float, 2>, static_cast<std::size_t>(flow_side) * flow_side> flow{};
    float fastest_flow = 0;
};

/// A point of a silhouette goes to its place plus `shift` plus its flow times `bend_s`.
struct SilhouettePlacement {
    Vec2 shift;
    double bend_s = 0;
};

/// How the silhouette of a track has moved when light lands at `photon`. An old one is carried along with its track.
SilhouettePlacement place(const Track& track, const Silhouette& silhouette, TimePoint photon,
                          const Prediction& prediction = {});

}  // namespace followspot
