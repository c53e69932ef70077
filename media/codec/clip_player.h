#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "media/codec/frame_sequence.h"

namespace followspot {

/// Decodes a few frames ahead of a playhead, on a thread of its own. Any one thread but the render thread.
class ClipPlayer {
public:
    /// `open` is called on that thread, so this does not wait.
    ClipPlayer(std::function<std::unique_ptr<Clip>()> open, const PlayRange& range, Duration travel = {});

    /// Drops what has been decoded, and goes on from this travel.
    void jump(Duration travel);

    /// The next frame, without those that are over at `travel` if a later one is ready. A decoder that has fallen far
    /// behind skips ahead. Unless told to `wait`, it gives nothing while no frame is ready. Throws once it has given
    /// every frame before a failure.
    std::optional<TimedFrame> take(Duration travel, bool wait = false);

    /// True once the last frame of a range that does not repeat has been taken.
    bool has_ended() const;

private:
    void run(const std::stop_token& stop, FrameSequence& sequence, const PlayRange& range, Duration decoded);

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<TimedFrame> ready_;
    std::optional<Duration> jump_to_;
    Duration playhead_;
    bool ended_ = false;
    std::string failure_;
    std::jthread thread_;
};

}  // namespace followspot
