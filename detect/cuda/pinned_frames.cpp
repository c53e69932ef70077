#include "detect/cuda/pinned_frames.h"

#include <algorithm>

namespace followspot {

PinnedFrames::PinnedFrames(std::size_t frame_bytes, std::size_t slack_bytes) : frame_bytes_(frame_bytes) {
    // Being decoded, newest, staged, inferred, tracked, and shown in the console.
    constexpr int frames_in_use = 6;
    buffers_.resize(frames_in_use);
    for (Buffer& buffer : buffers_) buffer.memory = allocate_pinned(frame_bytes + slack_bytes);
}

std::shared_ptr<std::uint8_t> PinnedFrames::lend(std::size_t bytes) {
    if (bytes > frame_bytes_) return nullptr;
    for (const Buffer& buffer : buffers_) {
        if (!buffer.is_lent->exchange(true))
            return {static_cast<std::uint8_t*>(buffer.memory.get()),
                    [buffer](std::uint8_t*) { *buffer.is_lent = false; }};
    }
    return nullptr;
}

bool PinnedFrames::holds(const std::uint8_t* pixel) const {
    return std::ranges::any_of(buffers_, [&](const Buffer& buffer) {
        const auto* first = static_cast<const std::uint8_t*>(buffer.memory.get());
        return std::less_equal()(first, pixel) && std::less()(pixel, first + frame_bytes_);
    });
}

}  // namespace followspot
