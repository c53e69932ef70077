#pragma once

#include "detect/cuda/frame_kernels.h"
#include "detect/cuda/pinned_frames.h"
#include "world/frame.h"

namespace followspot {

/// Brings frames to the GPU through pinned memory, on a stream of its own: the copy engine takes no turn from the
/// renderer, so a frame can arrive while the network is busy or waiting for a gap.
class FrameUploader {
public:
    FrameUploader();

    void prepare_for(DetailNeed& need);
    void upload(const Frame& frame, const Fit& fit, const DetectOptions& options);

    /// In device memory, and always at the same address.
    const FrameArgs* frame_args() const { return static_cast<const FrameArgs*>(device_args_.get()); }

    /// Put these round the work that reads the frame.
    void begin_reading(cudaStream_t stream) const { make_wait(stream, uploaded_); }
    void end_reading(cudaStream_t stream) const { record(read_, stream); }

private:
    /// The driver gives a short copy to the compute engine, which would interrupt a draw. So each is padded to this.
    static constexpr std::size_t least_copy_bytes = 65 << 10;

    Stream stream_ = make_stream(StreamPriority::highest);
    Event uploaded_ = make_event(EventUse::ordering);
    Event read_ = make_event(EventUse::ordering);
    PinnedMemory pinned_args_ = allocate_pinned(least_copy_bytes);
    DeviceMemory device_args_ = allocate_device(least_copy_bytes);
    PinnedMemory pinned_pixels_;
    DeviceMemory device_pixels_;
    std::size_t capacity_ = 0;
    std::shared_ptr<PinnedFrames> lent_;
    std::shared_ptr<const std::uint8_t> sent_;  ///< A lent buffer that the GPU may still be fetching.

    void reserve(std::size_t bytes);
    void send(void* device, const void* pinned, std::size_t bytes) const;
    /// With no `wanted_blocks`, all are.
    void copy_and_send(std::span<const std::uint8_t> source, std::span<const std::uint8_t> wanted_blocks) const;
};

}  // namespace followspot
