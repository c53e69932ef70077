#pragma once

#include "gpu/mapped_buffer.h"
#include "gpu/texture_pool.h"
#include "render/assets/layer_media.h"

namespace followspot {

/// Brings pictures to the GPU without holding up the projector's context. Loader's thread only.
class Uploader {
public:
    Uploader(Size output, TexturePool pool);

    /// Pictures up to this size lie in the corner of a square, so that one kind of spare serves them all.
    int sheet_side() const { return side_; }

    /// Readies a few of those.
    void stock();

    /// With mipmaps, and undefined content.
    Picture make_picture(Size size) const;

    /// Sends RGBA rows from `first_row` on, as many as hold up no frame, and returns the row that comes next.
    int send_rows(const Frame& frame, const Picture& picture, int level, int first_row);

    /// With its mipmaps. It is there when this returns.
    void send_whole(const Frame& frame, const Picture& picture);

private:
    int side_;
    TexturePool pool_;
    /// For rows from ordinary memory, NVIDIA's driver first makes a copy of the whole texture there.
    MappedBuffer ring_;
    std::size_t used_ = 0;
};

}  // namespace followspot
