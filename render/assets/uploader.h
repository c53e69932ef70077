#pragma once

#include "gpu/mapped_buffer.h"
#include "gpu/texture_pool.h"
#include "render/assets/layer_media.h"

namespace followspot {

/// Uploads images in chunks, so that the projector's context does not stall. Loader thread only.
class Uploader {
public:
    Uploader(Size output, TexturePool pool);

    /// Images up to this size use the corner of a square texture, so that one size of pooled texture serves them all.
    int texture_side() const { return side_; }

    /// Preallocates a few of those textures.
    void stock();

    /// With mipmaps, and undefined content.
    ImageTexture make_image(Size size) const;

    /// With no mipmaps, and undefined content.
    GlObject make_plain(Size size, unsigned format) const { return pool_.take(size, format); }

    struct Rows {
        const std::uint8_t* first = nullptr;
        std::ptrdiff_t stride_bytes = 0, row_bytes = 0;
        int count = 0;
    };

    /// Puts one chunk of rows in the unpack buffer with no padding, and has `copy` take them from the offset that it is
    /// given. Returns the next row to stage.
    int stage(const Rows& rows, int first_row,
              const std::function<void(int first, int count, const void* offset)>& copy);

    /// Uploads one chunk of RGBA rows, starting at `first_row`. Returns the next row to upload.
    int upload_rows(const Frame& frame, const ImageTexture& image, int level, int first_row);

    /// Uploads the whole frame and generates mipmaps. Blocks until the GPU has finished.
    void upload(const Frame& frame, const ImageTexture& image);

private:
    int side_;
    TexturePool pool_;
    /// For an upload from client memory, NVIDIA's driver first copies the whole texture to the host.
    MappedBuffer staging_;
    std::size_t used_ = 0;
};

}  // namespace followspot
