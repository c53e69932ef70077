#pragma once

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "world/frame.h"

namespace followspot {

/// Throws for a size that no picture may have, so call it before making room for one.
inline Size checked_size(std::int64_t width, std::int64_t height) {
    if (width > max_image_side || height > max_image_side)
        fail(width, "x", height, " pixels is past the limit of ", max_image_side, " a side");
    if (width < 1 || height < 1) fail("its picture has no size");
    return {static_cast<int>(width), static_cast<int>(height)};
}

/// A size of this shape, about `side` long and no longer. It is a little shorter where whole pixels then keep the shape
/// better, so that a picture with the output's own shape still fills it.
inline Size size_with_side(Size shape, int side) {
    const double slimness = 1.0 * std::min(shape.width, shape.height) / std::max(shape.width, shape.height);
    const auto error = [&](int length) { return std::abs(std::remainder(length * slimness, 1.0)); };
    int best = side;
    for (int length = side; length > side - side / 16; --length)
        best = error(length) < error(best) - 1e-6 ? length : best;
    const int across = std::max(static_cast<int>(std::lround(best * slimness)), 1);
    return shape.width >= shape.height ? Size{best, across} : Size{across, best};
}

}  // namespace followspot
