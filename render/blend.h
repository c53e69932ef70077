#pragma once

#include "render/object_table.h"

namespace followspot {

/// Works out one projector's share of the light wherever it overlaps others. That changes slowly across the picture and
/// takes a way through every lens, so it is done for fewer pixels.
class EdgeBlend {
public:
    explicit EdgeBlend(Size output);

    /// Leaves the shares in texture unit 1, for master.glsl. False, with nothing done, if this projector is blended
    /// with no other. Allocates nothing, and does not wait for the GPU.
    bool draw(const Venue& venue, const Walls& walls, std::size_t projector, ObjectTable& objects) const;

private:
    Size output_;
    RenderTarget shares_;
    GlObject program_;
};

}  // namespace followspot
