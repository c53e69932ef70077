#pragma once

#include <cstdint>

#include "core/geometry.h"

namespace followspot {

/// What calibration projects in place of the show. A plain value, since the render thread copies it.
struct Pattern {
    enum class Kind { none, flat, columns, rows };

    Kind kind = Kind::none;
    int bit = 0;  ///< Of the Gray code; 0 is the finest.
    bool inverse = false;
    float level = 1;  ///< Of its white, as a share of the output's 8-bit range.
};

}  // namespace followspot
