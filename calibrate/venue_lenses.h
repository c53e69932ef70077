#pragma once

#include <string>
#include <vector>

#include "world/pinhole_model.h"

namespace followspot {

struct VenueLenses {
    std::vector<PinholeModel> cameras, projectors;
};

struct Device {
    bool is_camera = true;
    std::size_t index = 0;

    /// Such as "camera 2" or "output 1".
    std::string name() const;
    bool operator==(const Device&) const = default;
};

/// The two crosses between which the operator measures: left of the middle of the first projector's picture, and right
/// of the middle of the last's.
std::array<Vec2, 2> measuring_marks(Size first, Size last);

std::array<Vec3, 2> marks_on_floor(const VenueLenses& lenses);

/// The first cross becomes the origin, and the second lies this far along the x axis.
VenueLenses with_scale(VenueLenses lenses, double length_m);

}  // namespace followspot
