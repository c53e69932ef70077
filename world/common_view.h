#pragma once

#include <bitset>

#include "world/venue.h"

namespace followspot {

/// An upright rectangle of the venue that light lands on.
struct Wall {
    Vec3 corner, along, up;  ///< One corner, and the two sides that start there.

    Surface plane() const;
    /// Whether a ray from a point meets it.
    bool is_hit(Vec3 origin, Vec3 ray) const;
};

/// One picture of the floor or a wall that takes in all projectors' beams. Simulated effects run in it, and each
/// projector shows the part that it lights.
struct CommonView {
    PinholeModel lens{.size = {1, 1}, .focal = {1, 1}};
    Size size;      ///< Of the picture, at about the projectors' own resolution.
    Surface plane;  ///< The projectors' pictures agree on this.
    /// Those that have a place in the lens's frame of reference. Any other shows the picture as it is.
    std::bitset<max_outputs> projectors;
    bool is_fitted = false;  ///< Otherwise it is the picture that the projectors show areas of.
};

/// For two or more calibrated projectors, by their places in the venue. It looks from among them, the same way up as
/// the first.
CommonView view_over(std::span<const std::optional<PinholeModel>> projectors, std::span<const Wall> walls);

/// Where the light on a point comes from.
struct LightSource {
    std::size_t projector = 0;  ///< That gives most of it.
    Vec3 position;              ///< In an overlap it moves from one projector to the next.
};

/// Of the view's projectors that give light. Allocates nothing.
LightSource light_source(const Venue& venue, const CommonView& view, Vec3 point);

}  // namespace followspot
