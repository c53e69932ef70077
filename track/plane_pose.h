#pragma once

#include "world/pinhole_model.h"

namespace followspot {

/// Where a rectangle is before a camera: x to the right, y down and z forward, in metres. The turn is split into a
/// swing and a twist, which change smoothly for as long as the camera sees the same side of it.
struct PlanePose {
    Vec3 centre;
    Vec2 tilt;        ///< Which way its normal leans from the camera's axis, and by how many radians.
    double turn = 0;  ///< About its normal, clockwise, in radians.

    /// From its centre to a point on it that lies so far to its right and down.
    Vec3 offset(Vec2 on_plane_m) const;

    /// Away from the camera.
    Vec3 normal() const { return offset({1, 0}).cross(offset({0, 1})); }

    /// Clockwise from its top left. With a negative width it is seen from behind.
    std::array<Vec3, 4> corners(Vec2 size_m) const;
};

struct PoseFit {
    PlanePose pose;
    double squared_error = 0;  ///< Summed over the corners, in the units that they came in.
};

/// The two poses in which a rectangle looks most like these corners, the better first: from afar, a tilt toward the
/// camera looks like one away from it. Close up, both may be the same. The corners are as `PinholeModel::ideal` gives
/// them, and convex; if they run anticlockwise, the width must be negative.
std::array<PoseFit, 2> solve_plane_pose(const Quad& ideal, Vec2 size_m);

}  // namespace followspot
