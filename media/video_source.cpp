#include "media/video_source.h"

#include <thread>
#include <utility>

#include "core/mailbox.h"
#include "core/text.h"
#include "media/camera_controller.h"
#include "media/camera_list.h"
#include "media/clip_source.h"
#include "media/gst_pipeline.h"
#include "media/mjpeg_file.h"
#include "media/packet_decoder.h"
#include "media/recording_file.h"
#include "media/replay.h"
#include "media/source_watch.h"

namespace followspot {
namespace {

// Short, because the end of a looping file is noticed only between waits.
constexpr Duration pull_timeout = 2ms;
constexpr Duration first_frame_timeout = 8s;
constexpr Duration reopen_after_silence = 3s;
constexpr Duration retry_interval = 250ms;

/// A URL's password does not belong in a log.
std::string display_name(const std::string& source) {
    const std::size_t scheme = source.find("://"), at = source.rfind('@');
    return scheme == std::string::npos || at == std::string::npos || at < scheme
               ? source
               : source.substr(0, scheme + 3) + source.substr(at + 1);
}

class VideoSource final : public Source {
public:
    VideoSource(VideoOptions options, Notify notify)
        : options_(std::move(options)),
          notify_(std::move(notify)),
          kind_(kind_of(options_.source)),
          name_(display_name(options_.source)),
          // A still scene can decode to identical frames from a file or a network stream.
          watch_(kind_ == SourceKind::camera || kind_ == SourceKind::pipeline) {
        if (kind_ == SourceKind::file) size_of_file(options_.source);
        if (kind_ == SourceKind::camera && !options_.open_controls)
            options_.open_controls = [this] { return open_v4l2_controls(device_.copy()); };
        set_controls(options_.controls);
        about(name_, [&] {
            for (; !first_frame_; first_frame_ = pull()) {
                if (options_.cancelled.stop_requested()) fail("cancelled");
            }
        });
    }

    std::optional<Frame> next() override {
        if (first_frame_) {
            // The time in which the show loaded says nothing of the source's rate.
            watch_.restart(watch_.nominal_fps(), Clock::now());
            return std::exchange(first_frame_, std::nullopt);
        }
        std::optional<Frame> frame;
        try {
            if (pipeline_ || Clock::now() >= retry_at_) {
                frame = pull();
            } else {
                std::this_thread::sleep_for(10 * pull_timeout);
            }
        } catch (const Error& error) {
            failure_ = error.what();
            retry_at_ = Clock::now() + (delivered_ ? 0s : retry_interval);
            last_yuv_.reset();
            pipeline_.reset();
            delivered_ = false;
        }
        is_running_ = is_running_ || frame;
        report();
        return frame;
    }

    SourceStatus status() const override { return status_.copy(); }

    void set_need(const ImageNeed& need) override { need_ = need; }
    void set_controls(const CameraControls& controls) override { controls_.want(controls); }

    bool lock_exposure(bool locked) override { return options_.open_controls && controls_.lock(locked); }

private:
    std::optional<Frame> pull() {
        if (!pipeline_) {
            opened_ = Clock::now();
            damage_.clear();
            // A camera that is plugged in again may have another number.
            const std::string found = kind_ == SourceKind::camera ? find_camera(options_.source) : options_.source;
            device_.with([&](std::string& device) { device = found; });
            pipeline_ = std::make_unique<VideoPipeline>(found, options_.mode);
        }
        const std::optional<Packet> packet = pipeline_->pull(pull_timeout);
        std::optional<Frame> frame = packet ? decode(*packet) : std::nullopt;
        const TimePoint now = Clock::now();
        if (frame) {
            if (!std::exchange(delivered_, true)) begin_delivery(*packet, now);
            watch_.note_stamp(packet->stamp);
            if (options_.open_controls) {
                for (const std::string& warning : controls_.take_frame(*frame))
                    notify_(Severity::warning, name_ + ": " + warning);
            }
            // A YUV frame has no pixels yet, and a picture that freezes shows as well in the frame before.
            const std::optional<Frame> before =
                std::exchange(last_yuv_, yuv_of(*frame) != nullptr ? frame : std::nullopt);
            if (watch_.accept(last_yuv_ && before ? *before : *frame, now)) return frame;
        }
        if (delivered_ ? watch_.silence(now) > reopen_after_silence : now - opened_ > first_frame_timeout)
            fail(damage_.empty() ? "it delivers no video" : "none of its frames can be used: " + damage_);
        return std::nullopt;
    }

    std::optional<Frame> decode(const Packet& packet) {
        // While the show loads, nobody takes the frames.
        if (is_running_) stale_frames_ += packet.overtaken;
        try {
            Frame frame = decoder_.decode(packet, need_);
            damage_.clear();
            return frame;
        } catch (const Error& error) {
            damage_ = error.what();
            // Many cameras begin with part of a frame.
            if (delivered_ && ++damaged_frames_ == 1) {
                notify_(Severity::warning,
                        text(name_, ": a frame was skipped: ", damage_,
                             kind_ == SourceKind::camera ? "; if more follow, check its cable" : ""));
            }
            return std::nullopt;
        }
    }

    void begin_delivery(const Packet& packet, TimePoint now) {
        watch_.restart(packet.nominal_fps, now);
        format_ = packet.format;
        failure_.clear();
        controls_.restart(packet.nominal_fps);
    }

    void report() {
        SourceStatus status = watch_.status(Clock::now());
        status.format = format_;
        status.damaged_frames = damaged_frames_;
        status.stale_frames = stale_frames_;
        controls_.describe(status);
        if (!status.problem.empty() && !failure_.empty()) status.problem = failure_;
        const bool was_well =
            status_.with([&](SourceStatus& shown) { return std::exchange(shown, status).problem.empty(); });
        if (was_well && !status.problem.empty())
            notify_(Severity::warning, text(name_, ": ", status.problem, "; waiting for it to come back"));
        if (!was_well && status.problem.empty()) notify_(Severity::info, name_ + ": frames are arriving again");
        if (watch_.is_slow() && !std::exchange(warned_slow_, true)) {
            notify_(
                Severity::warning,
                text(name_, ": it delivers ", fixed(status.fps, 1), " frames a second, not ",
                     fixed(watch_.nominal_fps(), 1),
                     kind_ == SourceKind::camera ? "; shorten the exposure, or give it a USB port of its own" : ""));
        }
    }

    VideoOptions options_;
    Notify notify_;
    SourceKind kind_;
    std::string name_;
    SourceWatch watch_;
    std::unique_ptr<VideoPipeline> pipeline_;
    PacketDecoder decoder_;
    ImageNeed need_;
    std::optional<Frame> first_frame_, last_yuv_;
    TimePoint opened_;
    TimePoint retry_at_;
    bool delivered_ = false;  ///< By this pipeline.
    bool warned_slow_ = false;
    bool is_running_ = false;
    std::string failure_, format_;
    std::string damage_;  ///< Of the last frame.
    std::uint64_t damaged_frames_ = 0, stale_frames_ = 0;
    Guarded<SourceStatus> status_;
    Guarded<std::string> device_;
    CameraController controls_{[this] { return options_.open_controls(); }};
};

}  // namespace

std::unique_ptr<Source> open_video(VideoOptions options, Notify notify) {
    if (kind_of(options.source) == SourceKind::file && is_recording(options.source))
        return open_replay(options.source, std::move(notify));
    if (kind_of(options.source) == SourceKind::file && !is_mjpeg_avi(options.source))
        return open_clip_source(options.source, std::move(notify));
    return std::make_unique<VideoSource>(std::move(options), std::move(notify));
}

}  // namespace followspot
