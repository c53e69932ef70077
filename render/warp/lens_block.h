#pragma once

// Lenses as the shaders' uniform blocks have them.

#include "world/pinhole_model.h"

namespace followspot {

struct Floats {
    Floats() = default;
    Floats(double x, double y, double z, double w)
        : values{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), static_cast<float>(w)} {}
    explicit Floats(Vec3 point) : Floats(point.x, point.y, point.z, 0) {}
    explicit Floats(const Surface& plane) : Floats(plane.normal.x, plane.normal.y, plane.normal.z, plane.offset_m) {}

    std::array<float, 4> values{};
};

using Columns = std::array<Floats, 3>;

/// WarpLens in warp.glsl.
struct LensBlock {
    Floats scale, above, below, bounds;
    Columns axes;
    Floats position;
};

/// For the way from a pixel to the stage, and for the way back.
LensBlock ray_block(const PinholeModel& lens);
LensBlock projection_block(const PinholeModel& lens);

}  // namespace followspot
