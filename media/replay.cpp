#include "media/replay.h"

#include <thread>
#include <utility>

#include "core/mailbox.h"
#include "media/jpeg.h"
#include "media/recording_file.h"
#include "media/source_watch.h"

namespace followspot {
namespace {

constexpr Duration longest_wait = 20ms, shortest_interval = 200us;
/// Nobody wants to sit through the hour for which the camera was unplugged.
constexpr Duration longest_pause = 5s;

class Replay final : public Source {
public:
    Replay(const std::filesystem::path& file, Notify notify) : name_(file), notify_(std::move(notify)), reader_(file) {
        advance();
        if (following_.jpeg.empty()) fail("the recording has no frames");
        decode_jpeg(following_.jpeg);
    }

    std::optional<Frame> next() override {
        if (!ready_) prepare();
        std::this_thread::sleep_until(std::min(due_, Clock::now() + longest_wait));
        const TimePoint now = Clock::now();
        std::optional<Frame> frame = now >= due_ ? std::exchange(ready_, std::nullopt) : std::nullopt;
        if (frame) watch_.accept(*frame, now);
        status_.with([&](SourceStatus& status) { status = watch_.status(now); });
        return frame;
    }

    SourceStatus status() const override { return status_.copy(); }

private:
    TimePoint following_due() const { return following_exposure_ + std::min(following_.delay, longest_pause); }

    /// Returns the frame that was to follow, and reads the one after it.
    RecordedFrame advance() {
        std::optional<RecordedFrame> read = reader_.read();
        if (!read) read = reader_.read();
        RecordedFrame current = std::exchange(following_, std::move(read).value_or(RecordedFrame()));
        // Where the loop joins, the interval before it serves again.
        if (following_.exposure > current.exposure)
            interval_ = std::clamp(following_.exposure - current.exposure, shortest_interval, longest_pause);
        following_exposure_ += interval_;
        return current;
    }

    void prepare() {
        const TimePoint now = Clock::now();
        if (now - following_due() > longest_pause) {
            following_exposure_ += now - following_due();
            watch_.restart(0, now);
        }
        TimePoint exposure;
        RecordedFrame current;
        // As from a camera, the newest frame wins.
        do {
            exposure = following_exposure_;
            due_ = following_due();
            current = advance();
        } while (following_due() <= now);
        try {
            ready_ = decode_jpeg(current.jpeg);
            ready_->exposure = exposure;
        } catch (const Error& error) {
            if (!std::exchange(warned_, true)) notify_(Severity::warning, text(name_, ": ", error.what()));
            std::this_thread::sleep_for(longest_wait);
        }
    }

    std::string name_;
    Notify notify_;
    RecordingReader reader_;
    RecordedFrame following_;
    TimePoint following_exposure_ = Clock::now() - 1h;  ///< So late that the first call starts the clock.
    Duration interval_ = 33ms;
    std::optional<Frame> ready_;
    TimePoint due_;
    bool warned_ = false;
    SourceWatch watch_{false};
    Guarded<SourceStatus> status_;
};

}  // namespace

std::unique_ptr<Source> open_replay(const std::filesystem::path& file, Notify notify) {
    return about(file.string(), [&] { return std::make_unique<Replay>(file, std::move(notify)); });
}

}  // namespace followspot
