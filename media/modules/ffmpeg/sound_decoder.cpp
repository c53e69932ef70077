extern "C" {
#include <libswresample/swresample.h>
}

#include "media/modules/ffmpeg/demuxer.h"

namespace followspot::ffmpeg {
namespace {

class StereoDecoder final : public SoundDecoder {
public:
    StereoDecoder(std::string file, Duration origin) : file_(std::move(file)), origin_(origin) { reopen(); }

    std::optional<SoundBlock> next() override {
        const FrameOwner frame(av_frame_alloc());
        for (int damaged = 0, status = 0; (status = avcodec_receive_frame(codec_.get(), frame.get())) != 0;) {
            if (status == AVERROR_EOF) return std::nullopt;
            if (status == AVERROR(EAGAIN)) status = avcodec_send_packet(codec_.get(), demuxer_->read().get());
            if (status < 0 && ++damaged == max_damaged_frames) check(status, "its sound is damaged");
        }
        at_start_ = false;
        return resampled(*frame);
    }

    /// The first blocks after a seek may be incomplete, so it starts a little early.
    void seek(Duration time) override {
        constexpr Duration run_up = 250ms;
        if (time < run_up && at_start_) return;
        if (time < run_up || !demuxer_->seek(origin_ + time - run_up)) reopen();
        avcodec_flush_buffers(codec_.get());
        resampler_.reset(swr_alloc());
    }

private:
    void reopen() {
        demuxer_.emplace(file_, AVMEDIA_TYPE_AUDIO);
        codec_ = demuxer_->open_codec();
        end_ = -origin_;
        at_start_ = true;
    }

    SoundBlock resampled(AVFrame& frame) {
        if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
            av_channel_layout_default(&frame.ch_layout, frame.ch_layout.nb_channels);
        SoundBlock block{end_};
        if (frame.best_effort_timestamp != AV_NOPTS_VALUE) {
            const bool has_begun = swr_is_initialized(resampler_.get()) != 0;
            const Duration held_back(has_begun ? swr_get_delay(resampler_.get(), nanoseconds.den) : 0);
            block.time = demuxer_->time_of(frame.best_effort_timestamp) - origin_ - held_back;
        }
        const FrameOwner stereo(av_frame_alloc());
        stereo->format = AV_SAMPLE_FMT_FLT;
        stereo->sample_rate = sound_rate_hz;
        av_channel_layout_default(&stereo->ch_layout, sound_channels);
        int status = swr_convert_frame(resampler_.get(), stereo.get(), &frame);
        if (status == AVERROR_INPUT_CHANGED) {
            resampler_.reset(swr_alloc());
            status = swr_convert_frame(resampler_.get(), stereo.get(), &frame);
        }
        check(status, "its sound cannot be converted");
        const auto* samples = reinterpret_cast<const float*>(stereo->data[0]);
        block.samples.assign(samples, samples + 1L * sound_channels * stereo->nb_samples);
        end_ = block.time + from_seconds(1.0 * stereo->nb_samples / sound_rate_hz);
        return block;
    }

    std::string file_;
    Duration origin_, end_{};
    bool at_start_ = true;
    std::optional<Demuxer> demuxer_;
    CodecOwner codec_;
    std::unique_ptr<SwrContext, Releaser<swr_free>> resampler_{swr_alloc()};
};

}  // namespace

std::unique_ptr<SoundDecoder> open_sound(const std::string& file, Duration origin) {
    return std::make_unique<StereoDecoder>(file, origin);
}

}  // namespace followspot::ffmpeg
