#pragma once

#include "gpu/gl_objects.h"
#include "world/calibration.h"

namespace followspot {

/// Gives shaders the calibration, in uniform block 2. It belongs to the context that was current when it was made.
class Warp {
public:
    Warp();

    /// Uploads and binds. Allocates nothing, and does not wait for the GPU.
    void use(const std::optional<Calibration>& calibration, const Framing& framing);

    /// Declares `vec2 to_output(vec2 pixel, vec4 surface)`, which does what `to_output` in world/calibration.h does.
    static std::string_view glsl();

private:
    GlObject block_;
};

}  // namespace followspot
