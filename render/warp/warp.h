#pragma once

#include "gpu/upload_ring.h"
#include "world/common_view.h"

namespace followspot {

/// Gives shaders the way from each camera to a projector, in uniform block 2.
class Warp {
public:
    /// Uploads and binds. Allocates nothing, and does not wait for the GPU.
    static void use(UploadRing& uploads, const Venue& venue, std::span<const Framing> framings,
                    std::size_t projector = 0);

    /// The same, to the common view.
    static void use(UploadRing& uploads, const Venue& venue, std::span<const Framing> framings, const CommonView& view);

    /// Declares `vec2 to_output(int camera, vec2 pixel, vec4 surface)`, which does what `Sightline::to_output` does.
    static std::string_view glsl();
};

}  // namespace followspot
