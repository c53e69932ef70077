#pragma once

#include <array>
#include <cstdint>

#include "world/geometry.h"

namespace followspot {

/// What calibration projects in place of the show. A plain value, since the render thread copies it.
struct Pattern {
    /// `columns` and `rows` are Gray codes, as OpenCV's. `crosses` and `spots` are drawn at the marks.
    enum class Kind { none, flat, columns, rows, crosses, spots, grid };
    static constexpr int max_marks = 16;

    Kind kind = Kind::none;
    int bit = 0;  ///< Of the Gray code; 0 is the finest.
    bool inverse = false;
    float level = 1;  ///< Of its white, as a share of the output's 8-bit range.
    int mark_count = 0;
    int highlighted = -1;                               ///< This cross has a ring, and the others are dimmed.
    std::array<std::array<int, 2>, max_marks> marks{};  ///< Pixels of the output, y down.

    bool operator==(const Pattern&) const = default;

    int white() const { return static_cast<int>(std::lround(255 * level)); }

    /// The 8-bit value of a pixel, y down. `shaders/pattern.frag` draws the same.
    std::uint8_t value_at(int x, int y, Size output) const;
};

/// Of a spot, and half that of a cross, in pixels.
int mark_radius(Size output);

}  // namespace followspot
