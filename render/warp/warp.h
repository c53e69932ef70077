#pragma once

#include "gpu/gl_objects.h"
#include "world/venue.h"

namespace followspot {

/// Gives shaders the way from a camera to a projector, in uniform block 2. It belongs to the context that was current
/// when it was made.
class Warp {
public:
    Warp();

    /// Uploads and binds. Allocates nothing, and does not wait for the GPU.
    void use(const Sightline& sightline, std::size_t projector = 0);

    /// Declares `vec2 to_output(vec2 pixel, vec4 surface)`, which does what `Sightline::to_output` does.
    static std::string_view glsl();

private:
    GlObject block_;
};

}  // namespace followspot
