#include "media/modules/ffmpeg/demuxer.h"

#include <mutex>
#include <span>

#include "media/codec/limits.h"
#include "media/codec/modules.h"

namespace followspot::ffmpeg {
namespace {

struct Options {
    AVDictionary* values = nullptr;

    Options() = default;
    Options(const Options&) = delete;
    Options& operator=(const Options&) = delete;
    ~Options() { av_dict_free(&values); }

    void set(const char* key, const std::string& value) { av_dict_set(&values, key, value.c_str(), 0); }
};

std::string pattern_of(const NumberedFiles& files) {
    const auto escaped = [](const std::string& name) {
        std::string doubled;
        for (const char letter : name) doubled.append(letter == '%' ? 2 : 1, letter);
        return doubled;
    };
    return text(escaped(files.before), "%0", files.digits, "d", escaped(files.after));
}

std::span<AVStream*> streams_of(const AVFormatContext& format) {
    return {format.streams, format.nb_streams};
}

void check_sizes(const AVFormatContext& format) {
    for (const AVStream* stream : streams_of(format))
        checked_size(std::max(stream->codecpar->width, 1), std::max(stream->codecpar->height, 1));
}

/// FFmpeg's own VP8 and VP9 decoders ignore the alpha that WebM keeps beside each frame.
const AVCodec* decoder_for(const AVStream& stream) {
    const AVCodecID id = stream.codecpar->codec_id;
    const AVCodec* with_alpha = nullptr;
    if (av_dict_get(stream.metadata, "alpha_mode", nullptr, 0) != nullptr &&
        (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9))
        with_alpha = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    return with_alpha != nullptr ? with_alpha : avcodec_find_decoder(id);
}

}  // namespace

void check(int status, std::string_view doing) {
    if (status >= 0) return;
    std::array<char, AV_ERROR_MAX_STRING_SIZE> words{};
    av_strerror(status, words.data(), words.size());
    fail(doing, ": ", words.data());
}

Demuxer::Demuxer(const std::string& file, AVMediaType type, const NumberedFiles& sequence, double sequence_fps)
    : sequence_count_(sequence.count) {
    static std::once_flag quietened;
    std::call_once(quietened, av_log_set_level, AV_LOG_QUIET);
    const bool is_sequence = sequence.count > 0;
    Options options;
    // A playlist could otherwise name an address on the network.
    options.set("protocol_whitelist", "file");
    options.set("pattern_type", is_sequence ? "sequence" : "none");
    if (is_sequence) {
        options.set("start_number", std::to_string(sequence.first));
        options.set("framerate", text(std::llround(sequence_fps * 1000), "/1000"));
    }
    AVFormatContext* opened = nullptr;
    const std::string address = "file:" + (is_sequence ? pattern_of(sequence) : file);
    constexpr std::string_view refusal = "not a video that can be played";
    check(avformat_open_input(&opened, address.c_str(), is_sequence ? av_find_input_format("image2") : nullptr,
                              &options.values),
          refusal);
    format_.reset(opened);
    check_sizes(*format_);
    check(avformat_find_stream_info(opened, nullptr), refusal);
    check_sizes(*format_);

    const int best = av_find_best_stream(opened, type, -1, -1, nullptr, 0);
    // An album's cover counts as video, and so does a text file, which FFmpeg would show as on a terminal.
    if (best < 0 || (opened->streams[best]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0 ||
        opened->streams[best]->codecpar->codec_id == AV_CODEC_ID_ANSI)
        fail("it has no ", type == AVMEDIA_TYPE_VIDEO ? "video" : "sound");
    stream_ = opened->streams[best];
    for (AVStream* stream : streams_of(*format_))
        stream->discard = stream == stream_ ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
}

PacketOwner Demuxer::read() const {
    PacketOwner packet(av_packet_alloc());
    for (int damaged = 0; damaged < max_damaged_frames; av_packet_unref(packet.get())) {
        const int status = av_read_frame(format_.get(), packet.get());
        if (status == AVERROR_INVALIDDATA) {
            ++damaged;
            continue;
        }
        // FFmpeg looks for a sequence's end in leaps, and may overlook a gap.
        const bool is_past_sequence = sequence_count_ > 0 && (status == AVERROR(EIO) || packet->pts >= sequence_count_);
        if (status == AVERROR_EOF || is_past_sequence) break;
        check(status, "it cannot be read");
        if (packet->stream_index == stream_->index && packet->size > 0) return packet;
    }
    return nullptr;
}

bool Demuxer::seek(Duration time) const {
    return av_seek_frame(format_.get(), stream_->index, stamp_of(time), AVSEEK_FLAG_BACKWARD) >= 0;
}

CodecOwner Demuxer::open_codec() const {
    const AVCodec* decoder = decoder_for(*stream_);
    if (decoder == nullptr) {
        std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
        av_fourcc_make_string(tag.data(), stream_->codecpar->codec_tag);
        const bool is_known = stream_->codecpar->codec_id != AV_CODEC_ID_NONE;
        fail("FFmpeg has no decoder for its codec, ", is_known ? codec_name() : tag.data(),
             "; convert it to HAP, ProRes or H.264");
    }
    CodecOwner codec(avcodec_alloc_context3(decoder));
    const std::string refusal = "its " + codec_name() + " cannot be decoded";
    check(avcodec_parameters_to_context(codec.get(), stream_->codecpar), refusal);
    codec->pkt_timebase = stream_->time_base;
    codec->thread_count = 0;
    codec->max_pixels = 1L * (max_image_side + 64) * (max_image_side + 64);
    Options options;
    options.set("apply_trc", "iec61966_2_1");  // OpenEXR holds linear light.
    check(avcodec_open2(codec.get(), decoder, &options.values), refusal);
    return codec;
}

}  // namespace followspot::ffmpeg

extern "C" const followspot::VideoModule followspot_video{.open_video = followspot::ffmpeg::open_video,
                                                          .open_sound = followspot::ffmpeg::open_sound};
