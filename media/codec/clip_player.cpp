#include "media/codec/clip_player.h"

#include <utility>

#include "core/error.h"
#include "core/worker.h"

namespace followspot {

ClipPlayer::ClipPlayer(std::function<std::unique_ptr<Clip>()> open, const PlayRange& range, Duration travel)
    : playhead_(travel), thread_([this, open = std::move(open), range, travel](const std::stop_token& stop) {
          configure_thread("video", Worker::Urgency::normal);
          try {
              FrameSequence sequence(open(), range, travel, stop);
              run(stop, sequence, range, travel);
          } catch (const std::exception& error) {
              const std::lock_guard lock(mutex_);
              failure_ = error.what();
              changed_.notify_all();
          }
      }) {}

void ClipPlayer::run(const std::stop_token& stop, FrameSequence& sequence, const PlayRange& range, Duration decoded) {
    constexpr Duration longest_lag = 500ms;
    std::unique_lock lock(mutex_);
    const auto has_work = [&] { return jump_to_ || (!ended_ && ready_.size() < sequence.frames_to_buffer()); };
    while (changed_.wait(lock, stop, has_work) && !stop.stop_requested()) {
        std::optional<Duration> target = std::exchange(jump_to_, std::nullopt);
        if (!target && playhead_ > decoded + longest_lag && (range.repeats() || decoded < range.length()))
            target = playhead_;
        lock.unlock();
        if (target) sequence.seek(*target);
        std::optional<TimedFrame> frame = sequence.next();
        lock.lock();
        if (jump_to_) continue;
        ended_ = !frame;
        if (frame) {
            decoded = frame->end;
            ready_.push_back(std::move(*frame));
        }
        changed_.notify_all();
    }
}

void ClipPlayer::jump(Duration travel) {
    const std::lock_guard lock(mutex_);
    jump_to_ = playhead_ = travel;
    ready_.clear();
    ended_ = false;
    changed_.notify_all();
}

std::optional<TimedFrame> ClipPlayer::take(Duration travel, bool wait) {
    std::unique_lock lock(mutex_);
    playhead_ = travel;
    std::optional<TimedFrame> frame;
    while (!frame || frame->end <= travel) {
        if (wait) changed_.wait(lock, [&] { return !ready_.empty() || ended_ || !failure_.empty(); });
        if (ready_.empty()) break;
        frame = std::move(ready_.front());
        ready_.pop_front();
        changed_.notify_all();
    }
    if (!frame && !failure_.empty()) fail(failure_);
    return frame;
}

bool ClipPlayer::has_ended() const {
    const std::lock_guard lock(mutex_);
    return ended_ && ready_.empty();
}

}  // namespace followspot
