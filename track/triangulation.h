#pragma once

#include <optional>
#include <span>

#include "world/pinhole_model.h"

namespace followspot {

struct Ray {
    Vec3 origin, direction;  ///< The direction has a length of one.
    double weight = 1;

    /// The point of it that is nearest to another. It is never behind the origin.
    Vec3 nearest_to(Vec3 point) const;
    double distance_to(Vec3 point) const { return (nearest_to(point) - point).length(); }
};

/// The point that the rays come closest to. Nothing if they are too few, or so nearly parallel that it could be
/// anywhere.
std::optional<Vec3> triangulate(std::span<const Ray> rays);

}  // namespace followspot
