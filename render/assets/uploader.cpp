#include "render/assets/uploader.h"

#include <glad/gl.h>

#include <algorithm>

namespace followspot {
namespace {

constexpr int chunk_bytes = 1 << 19, ring_chunks = 16;

/// A pooled texture's side is a multiple of this, so that an image has the same coordinates in the larger mip levels.
constexpr int side_step = 128;

}  // namespace

Uploader::Uploader(Size output, TexturePool pool)
    : side_((std::max(output.width, output.height) + side_step - 1) / side_step * side_step),
      pool_(std::move(pool)),
      staging_(std::size_t{chunk_bytes} * ring_chunks, MappedBuffer::For::writing) {}

void Uploader::stock() {
    const Size square{side_, side_};
    pool_.stock(4, square, GL_RGBA8, mipmap_levels(square));
    upload(make_frame(square, 4, std::vector<std::uint8_t>(4L * side_ * side_)), make_image(square));
}

ImageTexture Uploader::make_image(Size size) const {
    const bool is_small = size.width * size.height <= side_ * side_ / 16;
    const Size texture_size = is_small || std::max(size.width, size.height) > side_ ? size : Size{side_, side_};
    return {pool_.take(texture_size, GL_RGBA8, mipmap_levels(texture_size)), size};
}

int Uploader::stage(const Rows& rows, int first_row, const std::function<void(int, int, const void*)>& copy) {
    constexpr std::size_t alignment = 256;
    const int count = std::min(static_cast<int>(chunk_bytes / rows.row_bytes), rows.count - first_row);
    const std::size_t bytes = (count * rows.row_bytes + alignment - 1) / alignment * alignment;
    if (used_ + bytes > staging_.bytes.size()) {
        finish_gl(Clock::now());
        used_ = 0;
    }
    for (long i = 0; i < count; ++i)
        std::copy_n(rows.first + (first_row + i) * rows.stride_bytes, rows.row_bytes,
                    &staging_.bytes[used_ + i * rows.row_bytes]);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, staging_.buffer.name());
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes a buffer offset as a pointer.
    copy(first_row, count, reinterpret_cast<const void*>(used_));
    glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glFlush();
    used_ += bytes;
    return first_row + count;
}

int Uploader::upload_rows(const Frame& frame, const ImageTexture& image, int level, int first_row) {
    const Rows rows{frame.row(0), frame.stride_bytes, 4L * frame.size.width, frame.size.height};
    return stage(rows, first_row, [&](int first, int count, const void* offset) {
        glTextureSubImage2D(image.texture.name(), level, 0, first, frame.size.width, count, GL_RGBA, GL_UNSIGNED_BYTE,
                            offset);
    });
}

void Uploader::upload(const Frame& frame, const ImageTexture& image) {
    for (int row = 0; row < frame.size.height;) row = upload_rows(frame, image, 0, row);
    glGenerateTextureMipmap(image.texture.name());
    finish_gl(Clock::now());
}

}  // namespace followspot
