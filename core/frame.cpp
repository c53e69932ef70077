#include "core/frame.h"

namespace followspot {

Frame make_frame(Size size, int channels, std::vector<std::uint8_t> pixels) {
    const auto owner = std::make_shared<const std::vector<std::uint8_t>>(std::move(pixels));
    return {
        .size = size, .channels = channels, .stride_bytes = size.width * channels, .pixels = {owner, owner->data()}};
}

void NewestFrame::put(Frame frame) {
    {
        const std::lock_guard lock(mutex_);
        frame.number = frame_.number + 1;
        std::swap(frame_, frame);  // The old pixels are released outside the lock.
    }
    arrived_.notify_all();
}

Frame NewestFrame::get() const {
    const std::lock_guard lock(mutex_);
    return frame_;
}

void NewestFrame::wait_for_newer(std::uint64_t number, TimePoint deadline) const {
    std::unique_lock lock(mutex_);
    arrived_.wait_until(lock, deadline, [&] { return frame_.number > number; });
}

}  // namespace followspot
