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

PixelPool::PixelPool() : shelf_(std::make_shared<Shelf>()) {
    shelf_->spares.reserve(most_spares);
}

PixelPool::Buffer PixelPool::take(std::size_t bytes, std::span<const DetailNeed> observers) {
    for (const DetailNeed& observer : observers) {
        if (Buffer lent = observer.lend ? observer.lend(bytes) : nullptr) return lent;
    }
    Buffer buffer;
    {
        const std::lock_guard lock(shelf_->mutex);
        if (std::exchange(shelf_->bytes, bytes) != bytes) shelf_->spares.clear();
        if (!shelf_->spares.empty()) {
            buffer = std::move(shelf_->spares.back());
            shelf_->spares.pop_back();
        }
    }
    if (!buffer) buffer = from_heap(bytes);
    return {buffer.get(), [buffer, bytes, shelf = shelf_](std::uint8_t*) {
                const std::lock_guard lock(shelf->mutex);
                if (shelf->bytes == bytes && shelf->spares.size() < most_spares) shelf->spares.push_back(buffer);
            }};
}

}  // namespace followspot
