#include "media/pixel_pool.h"

#include <mutex>
#include <utility>
#include <vector>

namespace followspot {
namespace {

constexpr std::size_t most_spares = 8;

PixelPool::Buffer from_heap(std::size_t bytes) {
    const auto owner = std::make_shared<std::vector<std::uint8_t>>(bytes);
    return {owner, owner->data()};
}

}  // namespace

struct PixelPool::Shelf {
    std::mutex mutex;
    std::size_t bytes = 0;  ///< Of each spare.
    std::vector<Buffer> spares;
};

PixelPool::PixelPool(Allocate allocate)
    : allocate_(allocate ? std::move(allocate) : from_heap), shelf_(std::make_shared<Shelf>()) {
    shelf_->spares.reserve(most_spares);
}

PixelPool::Buffer PixelPool::take(std::size_t bytes) {
    Buffer buffer;
    {
        const std::lock_guard lock(shelf_->mutex);
        if (std::exchange(shelf_->bytes, bytes) != bytes) shelf_->spares.clear();
        if (!shelf_->spares.empty()) {
            buffer = std::move(shelf_->spares.back());
            shelf_->spares.pop_back();
        }
    }
    if (!buffer) buffer = allocate_(bytes);
    return {buffer.get(), [buffer, bytes, shelf = shelf_](std::uint8_t*) {
                const std::lock_guard lock(shelf->mutex);
                if (shelf->bytes == bytes && shelf->spares.size() < most_spares) shelf->spares.push_back(buffer);
            }};
}

}  // namespace followspot
