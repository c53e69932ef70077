#pragma once

#include "world/track.h"

namespace followspot {

/// Where a flat prop is expected to be, at the steps of a `Path`. The first of each is what was measured.
struct PropPath {
    /// A surface's four numbers as two points, so that they are read between the steps just as the corners are.
    struct Surfaces {
        Path normal_xy, normal_z_and_offset;

        void set(std::size_t step, const Surface& surface) {
            normal_xy.points[step] = {surface.normal.x, surface.normal.y};
            normal_z_and_offset.points[step] = {surface.normal.z, surface.offset_m};
        }

        Surface at(Duration ahead) const {
            const Vec2 first = normal_xy.at(ahead), second = normal_z_and_offset.at(ahead);
            const Vec3 normal{first.x, first.y, second.x};
            return {normal.unit(), second.y / normal.length()};
        }
    };

    std::array<Path, 4> corners;       ///< In the order in which they were taught.
    Path size;                         ///< Of its box.
    std::optional<Surfaces> surfaces;  ///< If its pose in the venue is known.
};

}  // namespace followspot
