#include "detect/cuda/frame_uploader.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

namespace followspot {
namespace {

/// Only the GPU reads the copy, so it goes past the CPU's caches, which spares them fetching what it overwrites.
void copy_for_gpu(void* to, const void* from, std::size_t bytes) {
    std::size_t done = 0;
#ifdef __SSE2__
    for (std::size_t i = 0; i < bytes / sizeof(__m128i); ++i, done += sizeof(__m128i))
        _mm_stream_si128(static_cast<__m128i*>(to) + i, _mm_loadu_si128(static_cast<const __m128i*>(from) + i));
    _mm_sfence();
#endif
    std::memcpy(static_cast<char*>(to) + done, static_cast<const char*>(from) + done, bytes - done);
}

}  // namespace

// Allocating can stall a draw, so there is room for full HD from the start.
FrameUploader::FrameUploader() {
    reserve(std::size_t{1920} * 1080 * 3);
}

void FrameUploader::reserve(std::size_t bytes) {
    if (bytes <= capacity_) return;
    pinned_pixels_ = allocate_pinned(bytes + least_copy_bytes);
    device_pixels_ = allocate_device(bytes + least_copy_bytes);
    capacity_ = bytes;
}

void FrameUploader::upload(const Frame& frame, const Fit& fit, const DetectOptions& options) {
    // The bus carries one piece while the CPU copies the next.
    constexpr std::size_t piece_bytes = 512 << 10;
    const std::size_t bytes =
        static_cast<std::size_t>(frame.stride_bytes) * (frame.size.height - 1) + frame.size.width * frame.channels;
    synchronise(stream_.get());
    reserve(bytes);
    make_wait(stream_.get(), read_);

    const auto send = [&](void* device, void* pinned, const void* source, std::size_t size) {
        copy_for_gpu(pinned, source, size);
        check(cudaMemcpyAsync(device, pinned, std::max(size, least_copy_bytes), cudaMemcpyHostToDevice, stream_.get()),
              "uploading a frame");
    };
    auto* device = static_cast<std::uint8_t*>(device_pixels_.get());
    const FrameArgs args{device, frame.channels, frame.stride_bytes, fit, options};
    send(device_args_.get(), pinned_args_.get(), &args, sizeof args);
    for (std::size_t done = 0; done < bytes; done += piece_bytes) {
        send(device + done, static_cast<std::uint8_t*>(pinned_pixels_.get()) + done, frame.pixels.get() + done,
             std::min(piece_bytes, bytes - done));
    }
    record(uploaded_, stream_.get());
}

}  // namespace followspot
