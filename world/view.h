#pragma once

#include "world/frame.h"

namespace followspot {

/// How the camera's image is prepared for detection. The crop is in the sensor's own image, from (0, 0) to (1, 1), so
/// that it stays put when the image is turned.
struct View {
    int quarter_turns = 0;  ///< Clockwise.
    bool mirror = false;    ///< Left to right, after turning.
    Box crop{0, 0, 1, 1};
};

/// From the unit square of the sensor to that of the turned image, before it is cropped.
Vec2 turned(const View& view, Vec2 point);

/// The frame as detection should see it, with the framing that leads back to the sensor.
Frame apply_view(const View& view, const Frame& frame);

}  // namespace followspot
