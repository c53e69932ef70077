#pragma once

#include <algorithm>

#include "world/frame.h"

namespace followspot::test {

/// The value of the brightest channel at a point.
inline int brightness_at(const Frame& picture, Vec2 point) {
    const std::uint8_t* pixel = pixel_at(picture, {point.x / picture.size.width, point.y / picture.size.height});
    return *std::max_element(pixel, pixel + picture.channels);
}

}  // namespace followspot::test
