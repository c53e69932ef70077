#pragma once

#include <array>

#include "gpu/gl_objects.h"

namespace followspot {

/// The size of a grid over the output that has about as many cells as a 16:9 one with these rows. Its cells are square,
/// and no smaller than the output's pixels.
Size grid_size(Size output, int rows);

/// A layer's shapes as one small picture of the output, for effects and shaders that take the stage as a whole. Each
/// cell has the signed distance to the nearest outline, and that shape's velocity, presence and tint.
/// Render thread; after it is made it allocates nothing and never waits.
class BodyField {
public:
    explicit BodyField(Size output);

    /// Makes the field empty and current. Returns the program to draw the shapes with, which fills the cells near them.
    const GlObject& begin();

    /// After the shapes: fills in the rest of the output, and the table of joints. Needs the layer's uniforms bound.
    void extend();

    /// Binds it where stage.glsl and isf_bodies.glsl read it.
    void use() const;

private:
    RenderTarget near_;
    GlObject near_tints_, depths_;
    GlObject whole_, whole_tints_, joints_;
    Size seed_size_;
    std::array<GlObject, 2> seeds_;
    GlObject draw_program_, extend_program_;
    bool is_extended_ = false;
};

}  // namespace followspot
