#pragma once

#include <memory>

#include "gpu/gl_objects.h"

namespace followspot {

/// Textures whose memory is there already. A driver gets a texture's memory at its first use, and every context waits
/// meanwhile: up to a millisecond for each megabyte. Copies share their spares. One thread, with a context current.
class TexturePool {
public:
    TexturePool();

    /// As `make_texture`, but a spare if one is alike. It becomes a spare when it goes.
    GlObject take(Size size, unsigned format, int levels = 1) const;

    /// Makes sure of this many such spares.
    void stock(int count, Size size, unsigned format, int levels = 1) const;

private:
    struct Spares;
    std::shared_ptr<Spares> spares_;
};

}  // namespace followspot
