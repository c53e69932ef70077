#include "detect/cuda/frame_uploader.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

namespace followspot {
namespace {

constexpr std::size_t full_hd_bytes = std::size_t{1920} * 1080 * 3, block_bytes = 512;

/// Only the GPU reads the copy, so it goes past the CPU's caches, which spares them fetching what it overwrites.
void copy_for_gpu(void* to, const void* from, std::size_t bytes) {
    std::size_t done = 0;
#ifdef __SSE2__
    for (std::size_t i = 0; i < bytes / sizeof(__m128i); ++i, done += sizeof(__m128i))
        _mm_stream_si128(static_cast<__m128i*>(to) + i, _mm_loadu_si128(static_cast<const __m128i*>(from) + i));
#endif
    std::memcpy(static_cast<char*>(to) + done, static_cast<const char*>(from) + done, bytes - done);
}

void end_copies() {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/// Which blocks of a YUV frame's bytes the resizing reads. For a small network that is under half of the rows.
std::vector<std::uint8_t> blocks_read(const YuvPicture& yuv, const Fit& fit) {
    const YuvLayout& layout = yuv.layout;
    const bool is_sideways = layout.down.y == 0;
    const int length = is_sideways ? fit.width : fit.height,
              image_length = is_sideways ? fit.image_width : fit.image_height;
    std::vector<std::uint8_t> read((yuv.byte_count + block_bytes - 1) / block_bytes);
    for (int index = 0; index < length; ++index) {
        const Taps taps = taps_for(index, length, image_length);
        for (const int line : {taps.first, taps.second}) {
            const int row = layout.origin.y + line * (layout.across.y + layout.down.y),
                      colour_row = row / layout.rows_per_colour;
            for (const auto& [of, own_row] :
                 {std::pair(layout.luma, row), {layout.blue, colour_row}, {layout.red, colour_row}}) {
                const std::size_t first = of.first_byte + static_cast<std::size_t>(own_row) * of.stride_bytes;
                const std::size_t last = std::min(first + of.stride_bytes, yuv.byte_count) - 1;
                std::fill(&read[first / block_bytes], &read[last / block_bytes] + 1, 1);
            }
        }
    }
    return read;
}

}  // namespace

// Allocating can stall a draw, so there is room for full HD from the start.
FrameUploader::FrameUploader() {
    reserve(full_hd_bytes);
}

void FrameUploader::prepare_for(DetailNeed& need) {
    // A decoder halves a picture for as long as that leaves enough.
    const std::size_t reduced_bytes = std::size_t{4} * need.input.width * need.input.height * 3;
    lent_ = std::make_shared<PinnedFrames>(
        need.is_every_pixel() ? full_hd_bytes : std::min(reduced_bytes, full_hd_bytes), least_copy_bytes);
    need.takes_yuv = true;
    need.lend = [lent = std::weak_ptr(lent_)](std::size_t bytes) {
        const std::shared_ptr<PinnedFrames> frames = lent.lock();
        return frames ? frames->lend(bytes) : nullptr;
    };
}

void FrameUploader::reserve(std::size_t bytes) {
    if (bytes <= capacity_) return;
    pinned_pixels_ = allocate_pinned(bytes + least_copy_bytes);
    device_pixels_ = allocate_device(bytes + least_copy_bytes);
    capacity_ = bytes;
}

void FrameUploader::send(void* device, const void* pinned, std::size_t bytes) const {
    check(cudaMemcpyAsync(device, pinned, std::max(bytes, least_copy_bytes), cudaMemcpyHostToDevice, stream_.get()),
          "uploading a frame");
}

void FrameUploader::copy_and_send(std::span<const std::uint8_t> source,
                                  std::span<const std::uint8_t> wanted_blocks) const {
    // The bus carries one piece while the CPU copies the next.
    constexpr std::size_t piece_bytes = 512 << 10;
    auto* pinned = static_cast<std::uint8_t*>(pinned_pixels_.get());
    for (std::size_t done = 0; done < source.size(); done += piece_bytes) {
        const std::size_t end = std::min(done + piece_bytes, source.size());
        for (std::size_t first = done; first < end; first += block_bytes) {
            if (wanted_blocks.empty() || wanted_blocks[first / block_bytes] != 0)
                copy_for_gpu(pinned + first, &source[first], std::min(block_bytes, end - first));
        }
        end_copies();
        send(static_cast<std::uint8_t*>(device_pixels_.get()) + done, pinned + done, end - done);
    }
}

void FrameUploader::upload(const Frame& frame, const Fit& fit, const DetectOptions& options) {
    const YuvPicture* yuv = yuv_of(frame);
    const std::size_t bytes = yuv != nullptr ? yuv->byte_count
                                             : static_cast<std::size_t>(frame.stride_bytes) * (frame.size.height - 1) +
                                                   frame.size.width * frame.channels;
    synchronise(stream_.get());
    reserve(bytes);
    make_wait(stream_.get(), read_);

    FrameArgs args{static_cast<std::uint8_t*>(device_pixels_.get()),
                   frame.channels,
                   frame.stride_bytes,
                   fit,
                   options,
                   yuv != nullptr};
    if (yuv != nullptr) args.yuv = yuv->layout;
    std::memcpy(pinned_args_.get(), &args, sizeof args);
    send(device_args_.get(), pinned_args_.get(), sizeof args);
    sent_ = lent_ && lent_->holds(frame.pixels.get()) ? frame.pixels : nullptr;
    if (sent_) {
        send(device_pixels_.get(), sent_.get(), bytes);
    } else if (yuv != nullptr) {
        copy_and_send({yuv->bytes.get(), bytes}, blocks_read(*yuv, fit));
    } else {
        copy_and_send({frame.pixels.get(), bytes}, {});
    }
    record(uploaded_, stream_.get());
}

}  // namespace followspot
