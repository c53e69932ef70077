#include <cmath>
#include <utility>

#include "media/codec/limits.h"
#include "media/modules/ffmpeg/converter.h"

namespace followspot::ffmpeg {
namespace {

/// The nearest quarter turn, perhaps mirrored.
Orientation orientation_of(const AVStream& stream) {
    const auto* matrix =
        reinterpret_cast<const std::int32_t*>(av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
    if (matrix == nullptr) return {};
    if (std::labs(matrix[1]) > std::labs(matrix[0])) return {true, matrix[3] < 0, matrix[1] < 0};
    return {false, matrix[0] < 0, matrix[4] < 0};
}

Size shown_size(Size stored, AVRational pixel_shape, Orientation orientation) {
    const double stretch = pixel_shape.num > 0 && pixel_shape.den > 0 ? av_q2d(pixel_shape) : 1;
    const auto width = static_cast<int>(std::clamp(std::round(stored.width * stretch), 1.0, 1.0 * max_image_side));
    return orientation.transposed ? Size{stored.height, width} : Size{width, stored.height};
}

class VideoDecoder final : public Decoder {
public:
    VideoDecoder(std::string file, NumberedFiles sequence, const DecodeOptions& options)
        : file_(std::move(file)), sequence_(std::move(sequence)), options_(options) {
        reopen();
        describe();
        if (!options.measure) return;
        measure();
        go_to({});
    }

    std::optional<VideoFrame> next() override {
        std::optional<VideoFrame> frame = in_hand_ ? std::exchange(in_hand_, std::nullopt) : produce();
        if (frame) given_ = frame->time;
        // Animations may rest on their last frame for any length of time.
        if (!frame && given_ && info_.length - *given_ > 1s + 2 * last_frame_length_)
            fail("its ", info_.codec, " video is damaged or cut short after ", *given_ / 1s, " s");
        return frame;
    }

    void seek(Duration time) override {
        const std::optional<Duration> place = in_hand_ ? in_hand_->time : given_;
        if (place && *place <= time && !drained_ && is_quicker_to_go_on(*place, time)) return;
        go_to(time);
    }

private:
    void reopen() {
        demuxer_.emplace(file_, AVMEDIA_TYPE_VIDEO, sequence_, options_.sequence_fps);
        const bool stays_packed = demuxer_->stream().codecpar->codec_id == AV_CODEC_ID_HAP && !options_.as_rgb;
        codec_ = stays_packed ? nullptr : demuxer_->open_codec();
        forget();
    }

    void forget() {
        if (codec_) avcodec_flush_buffers(codec_.get());
        converter_.emplace(info_, options_.as_rgb);
        in_hand_.reset();
        given_.reset();
        decoded_.reset();
        drained_ = needs_key_frame_ = false;
        key_stamp_ = AV_NOPTS_VALUE;
    }

    /// Only the first frame can be trusted for the size, and for where time starts after an edit list.
    void describe() {
        constexpr AVRational usual_rate{25, 1};
        AVFormatContext& format = demuxer_->format();
        AVStream& stream = demuxer_->stream();
        AVRational rate = av_guess_frame_rate(&format, &stream, nullptr);
        if (rate.num <= 0 || rate.den <= 0) rate = usual_rate;
        const AVCodecDescriptor* kind = avcodec_descriptor_get(stream.codecpar->codec_id);
        info_.codec = demuxer_->codec_name();
        info_.orientation = orientation_of(stream);
        info_.frame_period = std::max(Duration(av_rescale_q(1, av_inv_q(rate), nanoseconds)), Duration(1));
        info_.has_sound = av_find_best_stream(&format, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0) >= 0;
        paints_over_ = info_.codec == "gif" || info_.codec == "apng";
        info_.seeks_at_once = !paints_over_ && kind != nullptr && (kind->props & AV_CODEC_PROP_INTRA_ONLY) != 0;

        FrameOwner first = codec_ ? decode() : nullptr;
        if (codec_ && !first) fail("its ", info_.codec, " video has no frame that can be decoded");
        const Size stored = first ? checked_size(first->width, first->height)
                                  : checked_size(stream.codecpar->width, stream.codecpar->height);
        info_.shown =
            shown_size(stored, av_guess_sample_aspect_ratio(&format, &stream, first.get()), info_.orientation);
        converter_.emplace(info_, options_.as_rgb);
        if (first) converter_->push(std::move(first));
        in_hand_ = produce();
        // Where only the order of decoding is stamped, as in AVI, frames come out late by the decoder's delay.
        info_.sound_origin = first_packet_has_pts_ ? origin_.value_or(0s) : first_packet_time_.value_or(0s);
    }

    /// Some formats stamp only a few packets with when they are shown. There the order of decoding tells the length.
    void measure_packets() {
        Duration decoded{};
        bool lacks_pts = false;
        while (const PacketOwner packet = demuxer_->read()) {
            if ((packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;
            const Duration length = packet->duration > 0 ? demuxer_->time_of(packet->duration) : info_.frame_period;
            if (packet->dts != AV_NOPTS_VALUE)
                decoded = demuxer_->time_of(packet->dts) - first_packet_time_.value_or(0s);
            decoded += length;
            lacks_pts = lacks_pts || packet->pts == AV_NOPTS_VALUE;
            Duration end = lacks_pts ? decoded : 0s;
            if (packet->pts != AV_NOPTS_VALUE)
                end = std::max(end, demuxer_->time_of(packet->pts) - origin_.value_or(0s) + length);
            if (end > info_.length) last_frame_length_ = length;
            info_.length = std::max(info_.length, end);
        }
    }

    /// Looks at the last packets, and further back if a file that was cut short has none there.
    void measure() {
        const AVFormatContext& format = demuxer_->format();
        const Duration stated = format.duration > 0 && !paints_over_ ? format.duration * 1us : 0us;
        for (Duration back = 1s; info_.length == 0s; back *= 8) {
            const bool from_start = back >= stated || !demuxer_->seek(origin_.value_or(0s) + stated - back);
            if (from_start) reopen();
            measure_packets();
            if (from_start) break;
        }
        info_.length = std::max(info_.length, std::min<Duration>(info_.frame_period, 1ms));
    }

    bool is_quicker_to_go_on(Duration from, Duration to) const {
        if (paints_over_) return true;
        if (info_.seeks_at_once) return to - from < 2 * info_.frame_period;
        const AVIndexEntry* key = avformat_index_get_entry_from_timestamp(
            &demuxer_->stream(), demuxer_->stamp_of(origin_.value_or(0s) + to), AVSEEK_FLAG_BACKWARD);
        // Some formats build their index as they are read, so far ahead it cannot be trusted.
        return to - from < 250ms ||
               (to - from < 10s && key != nullptr && demuxer_->time_of(key->timestamp) - origin_.value_or(0s) <= from);
    }

    /// A demuxer may land past the time, with B-frames or with no index. Then it tries again from further back.
    void go_to(Duration time) {
        for (Duration back = 0s; !paints_over_ && (back == 0s || back < time); back = 2 * back + 500ms) {
            if (!demuxer_->seek(origin_.value_or(0s) + time - back)) break;
            forget();
            needs_key_frame_ = true;
            in_hand_ = produce();
            if (in_hand_ && in_hand_->time <= time && !lacked_stamp_) return;
        }
        reopen();
        in_hand_ = produce();
    }

    PacketOwner read() {
        PacketOwner packet = demuxer_->read();
        while (needs_key_frame_ && packet && (packet->flags & AV_PKT_FLAG_KEY) == 0) packet = demuxer_->read();
        if (!packet) return nullptr;
        if (std::exchange(needs_key_frame_, false)) key_stamp_ = packet->pts;
        if (!first_packet_time_) {
            first_packet_time_ = packet->dts != AV_NOPTS_VALUE ? demuxer_->time_of(packet->dts) : 0s;
            first_packet_has_pts_ = packet->pts != AV_NOPTS_VALUE;
        }
        return packet;
    }

    /// A frame with no stamp, or with one that runs backward, follows the frame before it.
    Duration time_for(std::int64_t stamp) {
        lacked_stamp_ = stamp == AV_NOPTS_VALUE;
        if (!origin_) origin_ = lacked_stamp_ ? 0s : demuxer_->time_of(stamp);
        Duration time = lacked_stamp_ ? 0s : demuxer_->time_of(stamp) - *origin_;
        if (decoded_ && time <= *decoded_) time = *decoded_ + info_.frame_period;
        return *(decoded_ = time);
    }

    /// Null at the end. Damaged frames are passed over.
    FrameOwner decode() {
        FrameOwner frame(av_frame_alloc());
        for (int damaged = 0;;) {
            int status = avcodec_receive_frame(codec_.get(), frame.get());
            if (status == AVERROR_EOF) return nullptr;
            // Frames that come after a key frame and are shown before it need ones that a seek has skipped.
            if (status == 0 && frame->pts != AV_NOPTS_VALUE && frame->pts < key_stamp_) continue;
            if (status == 0) break;
            if (status == AVERROR(EAGAIN)) status = avcodec_send_packet(codec_.get(), read().get());
            if (status < 0 && ++damaged == max_damaged_frames)
                check(status, "its " + info_.codec + " frames are damaged");
        }
        key_stamp_ = AV_NOPTS_VALUE;
        frame->pts = time_for(frame->best_effort_timestamp).count();
        return frame;
    }

    std::optional<VideoFrame> read_hap() {
        PacketOwner packet = read();
        while (packet && (packet->flags & AV_PKT_FLAG_DISCARD) != 0) packet = read();
        drained_ = !packet;
        if (!packet) return std::nullopt;
        const AVCodecParameters& stream = *demuxer_->stream().codecpar;
        return VideoFrame{.time = time_for(packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts),
                          .size = {stream.width, stream.height},
                          .layout = PixelLayout::hap,
                          .planes = {Plane{packet->data, packet->size}},
                          .owner = std::move(packet)};
    }

    std::optional<VideoFrame> produce() {
        if (!codec_) return read_hap();
        for (;;) {
            if (std::optional<VideoFrame> frame = converter_->pop(); frame || drained_) return frame;
            FrameOwner frame = decode();
            drained_ = !frame;
            converter_->push(std::move(frame));
        }
    }

    std::string file_;
    NumberedFiles sequence_;
    DecodeOptions options_;
    std::optional<Demuxer> demuxer_;
    CodecOwner codec_;  ///< Null for HAP that stays compressed.
    std::optional<Converter> converter_;

    bool paints_over_ = false;  ///< Each frame changes the one before, and none is a key frame.
    std::optional<Duration> origin_, first_packet_time_;
    bool first_packet_has_pts_ = true;
    Duration last_frame_length_{};

    // Since the last seek.
    std::optional<VideoFrame> in_hand_;
    std::optional<Duration> decoded_, given_;
    bool drained_ = false, needs_key_frame_ = false, lacked_stamp_ = false;
    std::int64_t key_stamp_ = AV_NOPTS_VALUE;
};

}  // namespace

std::unique_ptr<Decoder> open_video(const std::string& file, const NumberedFiles& sequence,
                                    const DecodeOptions& options) {
    return std::make_unique<VideoDecoder>(file, sequence, options);
}

}  // namespace followspot::ffmpeg
