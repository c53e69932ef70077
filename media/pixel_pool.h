#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "world/frame.h"

namespace followspot {

/// Lends buffers for frames and takes them back, since fresh memory costs a page fault for every 4 KiB. Any thread.
class PixelPool {
public:
    using Buffer = std::shared_ptr<std::uint8_t>;

    PixelPool();

    /// Its contents are stale. It returns to the pool when its last holder lets go, and may outlive the pool.
    /// One that an observer lends comes first.
    Buffer take(std::size_t bytes, std::span<const DetailNeed> observers = {});

private:
    struct Shelf;

    std::shared_ptr<Shelf> shelf_;
};

}  // namespace followspot
