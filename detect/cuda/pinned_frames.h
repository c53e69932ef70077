#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "gpu/cuda_objects.h"

namespace followspot {

/// A few buffers that the GPU can fetch from, for a camera to decode into. Any thread.
class PinnedFrames {
public:
    /// Each has `slack_bytes` after it that may be read.
    PinnedFrames(std::size_t frame_bytes, std::size_t slack_bytes);

    /// Null if all are lent out or too small: allocating could stall a draw. It may outlive this.
    std::shared_ptr<std::uint8_t> lend(std::size_t bytes);

    bool holds(const std::uint8_t* pixel) const;

private:
    struct Buffer {
        std::shared_ptr<void> memory;
        std::shared_ptr<std::atomic<bool>> is_lent = std::make_shared<std::atomic<bool>>();
    };

    std::size_t frame_bytes_;
    std::vector<Buffer> buffers_;
};

}  // namespace followspot
