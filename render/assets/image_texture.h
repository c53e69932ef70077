#pragma once

#include "gpu/gl_objects.h"

namespace followspot {

/// RGBA in display colours, top row first.
struct ImageTexture {
    GlObject texture;  ///< It may be larger than the image, which lies in its corner.
    Size size;
};

}  // namespace followspot
