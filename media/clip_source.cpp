#include "media/clip_source.h"

#include <utility>

#include "core/mailbox.h"
#include "media/codec/clip_player.h"
#include "media/source_watch.h"

namespace followspot {
namespace {

constexpr Duration longest_wait = 20ms, retry_interval = 1s;
/// After a longer hold-up it goes on from where it was, since a seek in a file that decodes too slowly only adds to it.
constexpr Duration longest_lag = 250ms;

class ClipSource final : public Source {
public:
    ClipSource(std::filesystem::path file, Notify notify) : file_(std::move(file)), notify_(std::move(notify)) {
        open();
    }

    std::optional<Frame> next() override {
        std::optional<Frame> frame;
        try {
            if (!player_ && Clock::now() >= retry_at_) open();
            if (player_) frame = play();
        } catch (const Error& error) {
            if (std::exchange(failure_, error.what()).empty())
                notify_(Severity::warning, failure_ + "; waiting for it to come back");
            player_.reset();
            retry_at_ = Clock::now() + retry_interval;
        }
        if (!player_) std::this_thread::sleep_for(longest_wait);
        const TimePoint now = Clock::now();
        if (frame) watch_.accept(*frame, now);
        if (frame && !std::exchange(failure_, "").empty())
            notify_(Severity::info, file_.string() + ": frames are arriving again");
        SourceStatus status = watch_.status(now);
        status.format = codec_;
        if (!failure_.empty()) status.problem = failure_;
        status_.with([&](SourceStatus& shown) { shown = std::move(status); });
        return frame;
    }

    SourceStatus status() const override { return status_.copy(); }

private:
    void open() {
        const auto clip =
            std::make_shared<std::unique_ptr<Clip>>(std::make_unique<Clip>(file_, DecodeOptions{.as_rgb = true}));
        const ClipInfo info = (*clip)->info();
        codec_ = info.codec;
        period_ = info.frame_period;
        player_.emplace([clip] { return std::move(*clip); }, play_range(info, PlayRange::Mode::loop));
        coming_ = player_->take({}, true);
        start_.reset();
        watch_.restart(1 / to_seconds(period_), Clock::now());
    }

    std::optional<Frame> play() {
        const TimePoint now = Clock::now();
        if (!start_) start_ = now;
        // As from a camera, the newest frame wins.
        if (!coming_) coming_ = player_->take(std::min(now - *start_, given_.end + longest_lag));
        // A file of one picture gives it again and again.
        if (!coming_ && given_.frame.owner && player_->has_ended())
            coming_ = {given_.end, given_.end + period_, given_.frame};
        if (!coming_) {
            std::this_thread::sleep_for(1ms);
            return std::nullopt;
        }
        if (now - *start_ > coming_->end + longest_lag) start_ = now - coming_->start;
        const TimePoint due = *start_ + coming_->start;
        std::this_thread::sleep_until(std::min(due, now + longest_wait));
        if (Clock::now() < due) return std::nullopt;
        given_ = *std::exchange(coming_, std::nullopt);
        Frame frame = to_frame(given_.frame);
        frame.exposure = due;
        frame.arrival = frame.decoded = Clock::now();
        return frame;
    }

    std::filesystem::path file_;
    Notify notify_;
    std::string codec_;
    Duration period_{};
    std::optional<ClipPlayer> player_;
    std::optional<TimePoint> start_;
    std::optional<TimedFrame> coming_;
    TimedFrame given_;
    std::string failure_;
    TimePoint retry_at_;
    SourceWatch watch_{false};
    Guarded<SourceStatus> status_;
};

}  // namespace

std::unique_ptr<Source> open_clip_source(const std::filesystem::path& file, Notify notify) {
    return std::make_unique<ClipSource>(file, std::move(notify));
}

}  // namespace followspot
