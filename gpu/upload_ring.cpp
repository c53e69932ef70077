#include "gpu/upload_ring.h"

#include <glad/gl.h>

#include <algorithm>
#include <cstring>

namespace followspot {
namespace {

/// More than a frame needs with every silhouette new, and every layer of four looks in a cross-fade.
constexpr std::size_t segment_bytes = 6 << 20;

}  // namespace

UploadRing::UploadRing() : mapped_(std::tuple_size_v<decltype(fences_)> * segment_bytes, MappedBuffer::For::writing) {
    GLint alignment = 0;
    glGetIntegerv(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, &alignment);
    alignment_ = std::max(alignment, 16);
}

UploadRing::~UploadRing() {
    for (void* fence : fences_) glDeleteSync(static_cast<GLsync>(fence));
}

void UploadRing::begin_frame() {
    fences_[segment_] = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    segment_ = (segment_ + 1) % fences_.size();
    used_ = 0;
    if (auto* const fence = static_cast<GLsync>(std::exchange(fences_[segment_], nullptr))) {
        constexpr std::chrono::nanoseconds longest_frame = 10s;
        glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, longest_frame.count());
        glDeleteSync(fence);
    }
}

std::size_t UploadRing::write(std::span<const std::byte> data) {
    if (used_ + data.size() > segment_bytes) begin_frame();
    const std::size_t offset = segment_ * segment_bytes + used_;
    std::memcpy(&mapped_.bytes[offset], data.data(), data.size());
    used_ += (data.size() + alignment_ - 1) / alignment_ * alignment_;
    return offset;
}

void UploadRing::bind_uniforms(unsigned binding, std::span<const std::byte> data) {
    glBindBufferRange(GL_UNIFORM_BUFFER, binding, mapped_.buffer.name(), static_cast<GLintptr>(write(data)),
                      std::ssize(data));
}

void UploadRing::copy_to(const GlObject& buffer, std::span<const std::byte> data) {
    glCopyNamedBufferSubData(mapped_.buffer.name(), buffer.name(), static_cast<GLintptr>(write(data)), 0,
                             std::ssize(data));
}

void UploadRing::copy_to(const GlObject& texture, int layer, Size size, unsigned format, unsigned type,
                         std::span<const std::byte> pixels) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): with a buffer bound, OpenGL takes an offset in place of a pointer.
    const auto* offset = reinterpret_cast<const void*>(write(pixels));
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, mapped_.buffer.name());
    glTextureSubImage3D(texture.name(), 0, 0, 0, layer, size.width, size.height, 1, format, type, offset);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

}  // namespace followspot
