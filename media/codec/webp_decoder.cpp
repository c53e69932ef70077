#include "media/codec/webp_decoder.h"

#include <webp/demux.h>

#include "core/text.h"
#include "media/codec/limits.h"

namespace followspot {
namespace {

constexpr std::uintmax_t file_limit_mib = 256;

/// Browsers slow down frames that ask for next to no time, and animations are made to look right in them.
std::chrono::milliseconds shown_for(int stated_ms) {
    return stated_ms <= 10 ? 100ms : 1ms * stated_ms;
}

class WebpDecoder final : public Decoder {
public:
    WebpDecoder(const std::string& file, bool as_rgb) : bytes_(read_file(file, file_limit_mib)), as_rgb_(as_rgb) {
        const WebPData data{reinterpret_cast<const std::uint8_t*>(bytes_.data()), bytes_.size()};
        const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> frames(WebPDemux(&data), WebPDemuxDelete);
        if (!frames) fail("a damaged WebP");
        info_.codec = "webp";
        info_.shown = checked_size(WebPDemuxGetI(frames.get(), WEBP_FF_CANVAS_WIDTH),
                                   WebPDemuxGetI(frames.get(), WEBP_FF_CANVAS_HEIGHT));
        WebPIterator frame{};
        for (int more = WebPDemuxGetFrame(frames.get(), 1, &frame); more != 0; more = WebPDemuxNextFrame(&frame)) {
            const Duration length = shown_for(frame.duration);
            info_.frame_period = starts_.empty() ? length : std::min(info_.frame_period, length);
            starts_.push_back(info_.length);
            info_.length += length;
        }
        WebPDemuxReleaseIterator(&frame);
        decoder_.reset(WebPAnimDecoderNew(&data, nullptr));
        if (!decoder_ || starts_.empty()) fail("a damaged WebP");
    }

    std::optional<VideoFrame> next() override {
        if (given_ == starts_.size()) return std::nullopt;
        std::uint8_t* canvas = nullptr;
        int end_ms = 0;
        if (WebPAnimDecoderGetNext(decoder_.get(), &canvas, &end_ms) == 0) fail("a webp frame is damaged");
        const long count = 1L * info_.shown.width * info_.shown.height, channels = as_rgb_ ? 3 : 4;
        const auto pixels = std::make_shared<std::vector<std::uint8_t>>(count * channels);
        for (long i = 0; i < count; ++i) std::copy_n(canvas + 4 * i, channels, pixels->begin() + channels * i);
        return VideoFrame{.time = starts_[given_++],
                          .size = info_.shown,
                          .layout = as_rgb_ ? PixelLayout::rgb : PixelLayout::rgba,
                          .planes = {Plane{pixels->data(), channels * info_.shown.width, info_.shown}},
                          .owner = pixels};
    }

    /// Each frame is painted over those before it.
    void seek(Duration time) override {
        if (given_ == 0 || (given_ < starts_.size() && starts_[given_ - 1] <= time)) return;
        WebPAnimDecoderReset(decoder_.get());
        given_ = 0;
    }

private:
    std::string bytes_;
    bool as_rgb_;
    std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder_{nullptr, WebPAnimDecoderDelete};
    std::vector<Duration> starts_;
    std::size_t given_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> open_animated_webp(const std::string& file, const DecodeOptions& options) {
    return std::make_unique<WebpDecoder>(file, options.as_rgb);
}

}  // namespace followspot
