#include "world/frame.h"

#include <algorithm>
#include <numeric>

namespace followspot {

Frame make_frame(Size size, int channels, std::vector<std::uint8_t> pixels) {
    const auto owner = std::make_shared<const std::vector<std::uint8_t>>(std::move(pixels));
    return {
        .size = size, .channels = channels, .stride_bytes = size.width * channels, .pixels = {owner, owner->data()}};
}

std::shared_future<Frame> on_demand(std::function<Frame()> make) {
    return std::async(std::launch::deferred, std::move(make));
}

Frame in_full_detail(Frame frame) {
    if (!frame.reduced) return frame;
    const Frame whole = frame.reduced->whole();
    frame.pixels = whole.pixels;
    frame.stride_bytes = whole.stride_bytes;
    frame.reduced.reset();
    return frame;
}

std::optional<Vec2> centre_of_light(const Frame& picture) {
    Vec2 sum;
    double total = 0;
    for (int y = 0; y < picture.size.height; ++y) {
        for (int x = 0; x < picture.size.width; ++x) {
            const std::uint8_t* pixel = picture.row(y) + static_cast<long>(x) * picture.channels;
            const int value = std::accumulate(pixel, pixel + std::min(picture.channels, 3), 0);
            sum = sum + Vec2{x + 0.5, y + 0.5} * value;
            total += value;
        }
    }
    return total > 0 ? std::optional(sum * (1 / total)) : std::nullopt;
}

void NewestFrame::put(Frame frame) {
    {
        const std::lock_guard lock(mutex_);
        frame.number = frame_.number + 1;
        std::swap(frame_, frame);  // The old pixels are released outside the lock.
    }
    arrived_.notify_all();
}

Frame NewestFrame::as_decoded() const {
    const std::lock_guard lock(mutex_);
    return frame_;
}

void NewestFrame::wait_for_newer(std::uint64_t number, TimePoint deadline) const {
    std::unique_lock lock(mutex_);
    arrived_.wait_until(lock, deadline, [&] { return frame_.number > number; });
}

}  // namespace followspot
