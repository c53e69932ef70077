#pragma once

// What the decoders of pictures and of sound share.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include <string_view>

#include "media/codec/decoder.h"

namespace followspot::ffmpeg {

template <auto release>
struct Releaser {
    void operator()(auto* object) const { release(&object); }
};
using PacketOwner = std::unique_ptr<AVPacket, Releaser<av_packet_free>>;
using FrameOwner = std::unique_ptr<AVFrame, Releaser<av_frame_free>>;
using CodecOwner = std::unique_ptr<AVCodecContext, Releaser<avcodec_free_context>>;

inline constexpr AVRational nanoseconds{1, 1'000'000'000};

/// Throws for a negative status, with FFmpeg's words for it after `doing`.
void check(int status, std::string_view doing);

/// The packets of one stream of a file.
class Demuxer {
public:
    /// Reads `sequence` in place of `file` if it has a count.
    Demuxer(const std::string& file, AVMediaType type, const NumberedFiles& sequence = {}, double sequence_fps = 0);

    AVFormatContext& format() const { return *format_; }
    AVStream& stream() const { return *stream_; }
    std::string codec_name() const { return avcodec_get_name(stream_->codecpar->codec_id); }

    Duration time_of(std::int64_t stamp) const {
        return Duration(av_rescale_q(stamp, stream_->time_base, nanoseconds));
    }
    std::int64_t stamp_of(Duration time) const { return av_rescale_q(time.count(), nanoseconds, stream_->time_base); }

    /// Null at the end.
    PacketOwner read() const;

    /// To a key frame at or before `time`, as far as the format can tell. False if it cannot seek.
    bool seek(Duration time) const;

    CodecOwner open_codec() const;

private:
    std::unique_ptr<AVFormatContext, Releaser<avformat_close_input>> format_;
    AVStream* stream_ = nullptr;
    int sequence_count_;
};

std::unique_ptr<Decoder> open_video(const std::string& file, const NumberedFiles& sequence,
                                    const DecodeOptions& options);
std::unique_ptr<SoundDecoder> open_sound(const std::string& file, Duration origin);

}  // namespace followspot::ffmpeg
