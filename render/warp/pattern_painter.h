#pragma once

#include "gpu/gl_objects.h"
#include "world/pattern.h"

namespace followspot {

/// Draws calibration patterns. It belongs to the context that was current when it was made.
class PatternPainter {
public:
    PatternPainter();

    /// Fills the bound 8-bit framebuffer, which has this size, with exact values. Sets the viewport, the program and
    /// the vertex array, and turns blending off. Allocates nothing.
    void draw(const Pattern& pattern, Size size) const;

private:
    GlObject program_;
    GlObject vertex_array_ = make_vertex_array();
};

}  // namespace followspot
