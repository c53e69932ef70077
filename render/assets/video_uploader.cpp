#include "render/assets/video_uploader.h"

#include <glad/gl.h>

#include <cmath>

namespace followspot {
namespace {

constexpr std::string_view video_source =
#include "shaders/video.comp.inc"
    ;

using enum PixelLayout;

// From GL_EXT_texture_compression_s3tc, which every desktop driver has.
constexpr GLenum dxt1_format = 0x83F0, dxt5_format = 0x83F3;

/// As in video.comp. A rehearsal draws on the loader's context, so they are clear of those that effects keep bound.
constexpr int first_texture_unit = 24, image_unit = 7, group_side = 8;
enum class Packing { rgba, planes, ycocg, mask };

struct Format {
    GLenum stored = 0;
    GLenum channels = 0;  ///< Zero for blocks.
    int bytes = 0;        ///< Of a pixel or a block.
};

Format format_of(const VideoFrame& frame, int plane) {
    switch (plane > 0 && frame.layout == ycocg_dxt5 ? rgtc1 : frame.layout) {
        case rgb: return {GL_RGBA8, GL_RGB, 3};
        case rgba: return {GL_RGBA8, GL_RGBA, 4};
        case dxt1: return {dxt1_format, 0, 8};
        case dxt5:
        case ycocg_dxt5: return {dxt5_format, 0, 16};
        case bc7: return {GL_COMPRESSED_RGBA_BPTC_UNORM, 0, 16};
        case rgtc1: return {GL_COMPRESSED_RED_RGTC1, 0, 8};
        default: return frame.bits > 8 ? Format{GL_R16, GL_RED, 2} : Format{GL_R8, GL_RED, 1};
    }
}

Packing packing_of(PixelLayout layout) {
    if (layout == yuv || layout == gbr) return Packing::planes;
    return layout == ycocg_dxt5 ? Packing::ycocg : layout == rgtc1 ? Packing::mask : Packing::rgba;
}

using Matrix = std::array<std::array<float, 4>, 4>;

/// By rows, from the first three planes' samples as OpenGL reads them, and a one, to red, green and blue. The last row
/// has the gain of alpha.
Matrix colour_matrix(const VideoFrame& frame) {
    const float read_as_one = frame.bits > 8 ? 65535 : 255, step = std::exp2(static_cast<float>(frame.bits - 8));
    const float white = 256 * step - 1, gain = read_as_one / white;
    if (frame.layout == gbr) return {{{0, 0, gain, 0}, {gain, 0, 0, 0}, {0, gain, 0, 0}, {0, 0, 0, gain}}};

    constexpr std::array<std::array<float, 2>, 3> shares{{{0.299F, 0.114F}, {0.2126F, 0.0722F}, {0.2627F, 0.0593F}}};
    const auto [red, blue] = shares[static_cast<int>(frame.colour.matrix)];
    const bool full = frame.colour.full_range;
    const float luma_span = full ? white : 219 * step, chroma_span = full ? white : 224 * step;
    const auto row = [&](float of_cb, float of_cr) {
        const float offset = (full ? 0 : 16 * step) / luma_span + (of_cb + of_cr) * 128 * step / chroma_span;
        return std::array{read_as_one / luma_span, of_cb * read_as_one / chroma_span, of_cr * read_as_one / chroma_span,
                          -offset};
    };
    const float from_cr = 2 * (1 - red), from_cb = 2 * (1 - blue), green = 1 - red - blue;
    return {row(0, from_cr), row(-from_cb * blue / green, -from_cr * red / green), row(from_cb, 0), {0, 0, 0, gain}};
}

GLenum stored_format(const GlObject& texture) {
    GLint format = 0;
    if (texture.name() != 0) glGetTextureLevelParameteriv(texture.name(), 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
    return format;
}

}  // namespace

VideoUploader::VideoUploader(Uploader& uploader, GlObject& program, const ClipInfo& info, bool needs_mipmaps)
    : uploader_(uploader),
      program_(program),
      shown_(info.shown),
      orientation_(info.orientation),
      needs_mipmaps_(needs_mipmaps) {}

void VideoUploader::send(const VideoFrame& frame, int plane, const GlObject& texture) {
    const Plane& source = frame.planes[plane];
    const Format format = format_of(frame, plane);
    const int width = source.size.width, side = format.channels == 0 ? 4 : 1;
    const long row_bytes = 1L * format.bytes * width / side;
    const auto copy = [&](int first, int count, const void* staged) {
        if (format.channels == 0) {
            glCompressedTextureSubImage2D(texture.name(), 0, 0, side * first, width, side * count, format.stored,
                                          static_cast<GLsizei>(count * row_bytes), staged);
        } else {
            glTextureSubImage2D(texture.name(), 0, 0, first, width, count, format.channels,
                                format.stored == GL_R16 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE, staged);
        }
    };
    const Uploader::Rows rows{source.data, source.stride_bytes, row_bytes, source.size.height / side};
    for (int row = 0; row < rows.count;) row = uploader_.stage(rows, row, copy);
}

void VideoUploader::convert(const VideoFrame& frame, const ImageTexture& image) {
    if (program_.name() == 0) program_ = make_compute_program({video_source});
    const Size luma = frame.planes[0].size, chroma = frame.planes[frame.plane_count > 1 ? 1 : 0].size;
    const auto spacing = [](int all, int some) {
        return std::round(static_cast<float>(all) / static_cast<float>(some));
    };
    const float across = spacing(luma.width, chroma.width), down = spacing(luma.height, chroma.height);
    const Matrix matrix = colour_matrix(frame);
    glUseProgram(program_.name());
    glUniform2i(0, shown_.width, shown_.height);
    glUniform2f(1, static_cast<float>(frame.size.width), static_cast<float>(frame.size.height));
    glUniform3i(2, orientation_.flip_x ? 1 : 0, orientation_.flip_y ? 1 : 0, orientation_.transposed ? 1 : 0);
    glUniform3f(3, across, down, frame.colour.chroma_at_left ? (across - 1) / 2 : 0);
    glUniform2i(4, static_cast<int>(packing_of(frame.layout)), frame.plane_count);
    glUniform2i(5, static_cast<int>(frame.colour.transfer), static_cast<int>(frame.colour.primaries));
    glUniformMatrix4fv(6, 1, GL_TRUE, matrix[0].data());
    for (int i = 0; i < std::ssize(planes_); ++i)
        glBindTextureUnit(first_texture_unit + i, planes_[std::min(i, frame.plane_count - 1)].texture.name());
    glBindImageTexture(image_unit, image.texture.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    glDispatchCompute((shown_.width + group_side - 1) / group_side, (shown_.height + group_side - 1) / group_side, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glGenerateTextureMipmap(image.texture.name());
}

void VideoUploader::upload(const VideoFrame& frame, ImageTexture& image) {
    const bool as_it_is = (frame.layout == dxt1 || frame.layout == dxt5 || frame.layout == bc7) && !needs_mipmaps_ &&
                          frame.size == shown_ && orientation_ == Orientation();
    const GLenum wanted = as_it_is ? format_of(frame, 0).stored : GL_RGBA8;
    if (stored_format(image.texture) != wanted)
        image = as_it_is ? ImageTexture{uploader_.make_plain(frame.planes[0].size, wanted), shown_}
                         : uploader_.make_image(shown_);
    if (as_it_is) {
        send(frame, 0, image.texture);
        return;
    }
    for (int i = 0; i < frame.plane_count; ++i) {
        PlaneTexture& plane = planes_[i];
        const Size size = frame.planes[i].size;
        const GLenum format = format_of(frame, i).stored;
        if (plane.size != size || plane.format != format) plane = {uploader_.make_plain(size, format), size, format};
        send(frame, i, plane.texture);
    }
    convert(frame, image);
}

}  // namespace followspot
