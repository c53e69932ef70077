#include "media/video_source.h"

#include <atomic>
#include <thread>
#include <utility>

#include "core/mailbox.h"
#include "core/text.h"
#include "media/camera_list.h"
#include "media/gst_pipeline.h"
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
        if (first_frame_) return std::exchange(first_frame_, std::nullopt);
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
            pipeline_.reset();
            delivered_ = false;
        }
        report();
        return frame;
    }

    SourceStatus status() const override { return status_.copy(); }

    /// A camera takes milliseconds over each control, so the capture thread does the talking.
    void set_controls(const CameraControls& controls) override {
        wanted_.with([&](CameraControls& wanted) { wanted = controls; });
        controls_due_ = true;
    }

    bool lock_exposure(bool locked) override {
        if (!options_.open_controls) return false;
        return camera_.with([&](CameraState& camera) {
            const std::unique_ptr<ControlPort> port = options_.open_controls();
            camera.held = locked ? read_controls(*port) : CameraControls();
            send_controls(*port, camera);
            return !locked || exposure_is_manual(*port);
        });
    }

private:
    struct CameraState {
        CameraControls held;  ///< By `lock_exposure`.
        CameraControls last_wanted;
    };

    std::vector<std::string> send_controls(ControlPort& port, CameraState& camera) const {
        const CameraControls wanted = wanted_.copy();
        return apply_controls(port, filled_from(wanted, camera.held), std::exchange(camera.last_wanted, wanted));
    }

    void update_controls() {
        if (!options_.open_controls || !controls_due_.exchange(false)) return;
        for (const std::string& warning :
             camera_.with([&](CameraState& camera) { return send_controls(*options_.open_controls(), camera); }))
            notify_(Severity::warning, name_ + ": " + warning);
    }

    std::optional<Frame> pull() {
        if (!pipeline_) {
            opened_ = Clock::now();
            // A camera that is plugged in again may have another number.
            const std::string found = kind_ == SourceKind::camera ? find_camera(options_.source) : options_.source;
            device_.with([&](std::string& device) { device = found; });
            pipeline_ = std::make_unique<VideoPipeline>(found, options_.camera_size);
        }
        std::optional<Frame> frame = pipeline_->pull(pull_timeout);
        const TimePoint now = Clock::now();
        if (frame && !std::exchange(delivered_, true)) begin_delivery(now);
        if (frame) update_controls();
        if (frame && watch_.accept(*frame, now)) return frame;
        if (delivered_ ? watch_.silence(now) > reopen_after_silence : now - opened_ > first_frame_timeout)
            fail("it delivers no video");
        return std::nullopt;
    }

    /// A camera forgets its controls when it is unplugged, and some reset them when the stream starts.
    void begin_delivery(TimePoint now) {
        watch_.restart(pipeline_->nominal_fps(), now);
        failure_.clear();
        controls_due_ = true;
    }

    void report() {
        SourceStatus status = watch_.status(Clock::now());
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
    std::optional<Frame> first_frame_;
    TimePoint opened_;
    TimePoint retry_at_;
    bool delivered_ = false;  ///< By this pipeline.
    bool warned_slow_ = false;
    std::string failure_;
    Guarded<SourceStatus> status_;
    Guarded<std::string> device_;
    Guarded<CameraControls> wanted_;
    std::atomic<bool> controls_due_ = false;
    Guarded<CameraState> camera_;  ///< Locked for as long as the camera is being talked to.
};

}  // namespace

std::unique_ptr<Source> open_video(VideoOptions options, Notify notify) {
    if (kind_of(options.source) == SourceKind::file && is_recording(options.source))
        return open_replay(options.source, std::move(notify));
    return std::make_unique<VideoSource>(std::move(options), std::move(notify));
}

}  // namespace followspot
