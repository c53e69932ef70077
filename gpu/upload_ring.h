#pragma once

#include <array>

#include "gpu/mapped_buffer.h"

namespace followspot {

/// What the render thread sends to the GPU in each frame goes through this one mapped buffer. Given client memory, a
/// driver must find staging memory of its own, and may stall while it does.
class UploadRing {
public:
    UploadRing();
    UploadRing(const UploadRing&) = delete;
    UploadRing& operator=(const UploadRing&) = delete;
    ~UploadRing();

    /// Waits only if the GPU is several frames behind, which a show never lets it be.
    void begin_frame();

    /// Binds a copy of `data` as a uniform block, for this frame.
    void bind_uniforms(unsigned binding, std::span<const std::byte> data);

    /// For what shaders read often: it is copied on to the start of a buffer in the GPU's own memory.
    void copy_to(const GlObject& buffer, std::span<const std::byte> data);

    /// Fills the corner of one layer of a texture array. `format` and `type` are OpenGL's.
    void copy_to(const GlObject& texture, int layer, Size size, unsigned format, unsigned type,
                 std::span<const std::byte> pixels);

private:
    /// Returns its offset in the buffer.
    std::size_t write(std::span<const std::byte> data);

    MappedBuffer mapped_;
    std::array<void*, 3> fences_{};  ///< For each segment, of the last frame that used it.
    std::size_t segment_ = 0, used_ = 0, alignment_ = 0;
};

template <typename T>
std::span<const std::byte> bytes_of(const T& value) {
    return std::as_bytes(std::span(&value, 1));
}

}  // namespace followspot
