#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace followspot {

/// How to read a picture from the bytes of an 8-bit YUV frame whose pixels share their colour in pairs, such as YUYV or
/// NV12. Plain data, which a CUDA kernel takes too.
struct YuvLayout {
    struct Component {
        int first_byte, step_bytes, stride_bytes;
    };
    /// A place or a step on the sensor, in whole pixels.
    struct Step {
        int x, y;
    };

    Component luma, blue, red;
    int rows_per_colour;
    /// Where the picture's first pixel is, and its next to the right and below.
    Step origin{0, 0}, across{1, 0}, down{0, 1};
    float black, luma_gain, colour_gain;
    float red_share, blue_share;  ///< Of the luma.

    constexpr std::array<int, 3> rgb_at(const std::uint8_t* bytes, int x, int y) const {
        const int column = origin.x + x * across.x + y * down.x, row = origin.y + x * across.y + y * down.y;
        const auto sample = [&](const Component& of, int across_by, int down_by) {
            const int index = of.first_byte + column / across_by * of.step_bytes + row / down_by * of.stride_bytes;
            return static_cast<float>(bytes[index]);
        };
        const float grey = (sample(luma, 1, 1) - black) * luma_gain;
        const float r = (sample(red, 2, rows_per_colour) - 128) * colour_gain * 2 * (1 - red_share);
        const float b = (sample(blue, 2, rows_per_colour) - 128) * colour_gain * 2 * (1 - blue_share);
        const float g = -(red_share * r + blue_share * b) / (1 - red_share - blue_share);
        const auto level = [&](float colour) {
            return static_cast<int>(std::clamp(grey + colour + 0.5F, 0.0F, 255.0F));
        };
        return {level(r), level(g), level(b)};
    }
};

}  // namespace followspot
