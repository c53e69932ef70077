#pragma once

#include "core/frame.h"

namespace followspot::test {

/// The red value at a point.
inline int brightness_at(const Frame& picture, Vec2 point) {
    return picture.row(static_cast<int>(point.y))[static_cast<long>(point.x) * picture.channels];
}

/// The centre of all the light in a picture.
inline Vec2 centre_of_light(const Frame& picture) {
    Vec2 sum;
    double total = 0;
    for (int y = 0; y < picture.size.height; ++y) {
        for (int x = 0; x < picture.size.width; ++x) {
            const Vec2 point{x + 0.5, y + 0.5};
            sum = sum + point * brightness_at(picture, point);
            total += brightness_at(picture, point);
        }
    }
    return sum * (1 / total);
}

}  // namespace followspot::test
