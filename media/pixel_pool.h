#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace followspot {

/// Lends buffers for frames and takes them back, since fresh memory costs a page fault for every 4 KiB. Any thread.
class PixelPool {
public:
    using Buffer = std::shared_ptr<std::uint8_t>;

    /// Makes a new buffer, which may be of a special kind such as pinned memory.
    using Allocate = std::function<Buffer(std::size_t bytes)>;

    /// By default it uses the heap.
    explicit PixelPool(Allocate allocate = {});

    /// Its contents are stale. It returns to the pool when its last holder lets go, and may outlive the pool.
    Buffer take(std::size_t bytes);

private:
    struct Shelf;

    Allocate allocate_;
    std::shared_ptr<Shelf> shelf_;
};

}  // namespace followspot
