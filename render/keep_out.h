#pragma once

#include "show/parameter.h"

namespace followspot {

/// Rectangles of whole pixels that cover every pixel which any of the areas touches, and no others.
std::vector<Box> pixels_touched(std::span<const Polygon> areas, Size output);

}  // namespace followspot
