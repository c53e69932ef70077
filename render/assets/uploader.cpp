#include "render/assets/uploader.h"

#include <glad/gl.h>

#include <algorithm>

namespace followspot {
namespace {

constexpr int piece_bytes = 1 << 19, ring_pieces = 16;

/// A sheet's side is a whole number of these, so that a picture lies at the same place in each level that matters.
constexpr int side_step = 128;

}  // namespace

Uploader::Uploader(Size output, TexturePool pool)
    : side_((std::max(output.width, output.height) + side_step - 1) / side_step * side_step),
      pool_(std::move(pool)),
      ring_(std::size_t{piece_bytes} * ring_pieces, MappedBuffer::For::writing) {}

void Uploader::stock() {
    const Size sheet{side_, side_};
    pool_.stock(4, sheet, GL_RGBA8, mipmap_levels(sheet));
    send_whole(make_frame(sheet, 4, std::vector<std::uint8_t>(4L * side_ * side_)), make_picture(sheet));
}

Picture Uploader::make_picture(Size size) const {
    const bool is_small = size.width * size.height <= side_ * side_ / 16;
    const Size whole = is_small || std::max(size.width, size.height) > side_ ? size : Size{side_, side_};
    return {pool_.take(whole, GL_RGBA8, mipmap_levels(whole)), size};
}

int Uploader::send_rows(const Frame& frame, const Picture& picture, int level, int first_row) {
    const int rows = std::min(piece_bytes / frame.stride_bytes, frame.size.height - first_row);
    if (used_ == ring_.bytes.size()) {
        finish_gl(Clock::now());
        used_ = 0;
    }
    std::copy(frame.row(first_row), frame.row(first_row + rows), &ring_.bytes[used_]);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, ring_.buffer.name());
    glPixelStorei(GL_UNPACK_ROW_LENGTH, frame.stride_bytes / 4);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes a place in a buffer as a pointer.
    const auto* place = reinterpret_cast<const void*>(used_);
    glTextureSubImage2D(picture.texture.name(), level, 0, first_row, frame.size.width, rows, GL_RGBA, GL_UNSIGNED_BYTE,
                        place);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glFlush();
    used_ += piece_bytes;
    return first_row + rows;
}

void Uploader::send_whole(const Frame& frame, const Picture& picture) {
    for (int row = 0; row < frame.size.height;) row = send_rows(frame, picture, 0, row);
    glGenerateTextureMipmap(picture.texture.name());
    finish_gl(Clock::now());
}

}  // namespace followspot
