#pragma once

#include <string_view>

#include "world/geometry.h"

namespace followspot {

/// How far outside the output a corner may lie, in its widths and heights.
inline constexpr double farthest_pin = 20;

/// Reads a layer's `corners`: eight numbers, or none for the whole output. Throws.
Quad pinned_corners(std::string_view corners);

}  // namespace followspot
