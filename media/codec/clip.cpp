#include "media/codec/clip.h"

#include "core/error.h"
#include "core/text.h"
#include "media/codec/avi_decoder.h"
#include "media/codec/clip_files.h"
#include "media/codec/hap.h"
#include "media/codec/modules.h"
#include "media/codec/webp_decoder.h"

namespace followspot {
namespace {

std::unique_ptr<Decoder> open_decoder(const std::string& file, const DecodeOptions& options) {
    if (std::unique_ptr<Decoder> avi = open_avi(file, options)) return avi;
    if (is_animated_webp(file)) return open_animated_webp(file, options);
    return video_module().open_video(file, options.sequence_fps > 0 ? sequence_from(file) : NumberedFiles(), options);
}

}  // namespace

Clip::Clip(const std::filesystem::path& file, const DecodeOptions& options) : file_(file), options_(options) {
    if (size_of_file(file) == 0) fail(file_, ": the file is empty");
    about(file_, [&] {
        decoder_ = open_decoder(file_, options);
        if (options.measure) length_ = info().length;
        if (!look_ahead(1)) fail("its ", info().codec, " video has no frame that can be decoded");
        if (ahead_[0].layout == PixelLayout::hap) unpack_hap(ahead_[0]);
    });
}

bool Clip::look_ahead(std::size_t count) {
    while (ahead_.size() < count) {
        std::optional<VideoFrame> frame = decoder_->next();
        if (!frame) return false;
        ahead_.push_back(std::move(*frame));
    }
    return true;
}

std::optional<VideoFrame> Clip::next() {
    return about(file_, [&]() -> std::optional<VideoFrame> {
        for (int damaged = 1;; ++damaged) {
            look_ahead(2);
            if (ahead_.empty()) return std::nullopt;
            VideoFrame frame = std::move(ahead_.front());
            ahead_.pop_front();
            frame.end = ahead_.empty() ? std::max(length_, frame.time + info().frame_period) : ahead_.front().time;
            try {
                return frame.layout == PixelLayout::hap ? unpack_hap(frame) : frame;
            } catch (const Error&) {
                if (damaged == max_damaged_frames) throw;
            }
        }
    });
}

void Clip::seek(Duration time, const std::stop_token& stop) {
    time += stamp_rounding;
    about(file_, [&] {
        if (!ahead_.empty() && ahead_.front().time > time) ahead_.clear();
        if (ahead_.empty() || ahead_.back().time <= time) decoder_->seek(time);
        while (look_ahead(2) && ahead_[1].time <= time && !stop.stop_requested()) ahead_.pop_front();
        if (ahead_.empty()) fail("its ", info().codec, " video can no longer be read");
    });
}

std::function<std::unique_ptr<Clip>()> Clip::opener() const {
    DecodeOptions options = options_;
    options.measure = false;
    return [file = file_, options, length = length_] {
        auto clip = std::make_unique<Clip>(file, options);
        clip->length_ = length;
        return clip;
    };
}

Frame to_frame(const VideoFrame& frame) {
    const Plane& plane = frame.planes[0];
    const int row_bytes = 3 * frame.size.width;
    if (plane.stride_bytes == row_bytes)
        return {.size = frame.size, .stride_bytes = row_bytes, .pixels = {frame.owner, plane.data}};
    std::vector<std::uint8_t> pixels(1L * row_bytes * frame.size.height);
    for (long y = 0; y < frame.size.height; ++y)
        std::copy_n(plane.data + y * plane.stride_bytes, row_bytes, pixels.begin() + y * row_bytes);
    return make_frame(frame.size, 3, std::move(pixels));
}

}  // namespace followspot
