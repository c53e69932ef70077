#pragma once

#include <string_view>

#include "world/geometry.h"

namespace followspot {

/// Reads a layer's `corners`: eight numbers, or none for the whole output. Throws.
Quad pinned_corners(std::string_view corners);

}  // namespace followspot
