#pragma once

#include <future>

#include "media/codec/clip.h"
#include "media/codec/play_range.h"

namespace followspot {

/// A frame, and the travel over which it shows.
struct TimedFrame {
    Duration start{}, end{};
    VideoFrame frame;
};

/// A clip's frames in the order in which a range plays them. Any one thread but the render thread. Calls block, and
/// throw with the file's name if it is damaged.
class FrameSequence {
public:
    /// Starts at `travel`. A seek gives up once `stop` is requested.
    FrameSequence(std::unique_ptr<Clip> clip, const PlayRange& range, Duration travel = {}, std::stop_token stop = {});

    /// The next frame will be the one that shows at this travel.
    void seek(Duration travel);

    /// Nothing at the end of a range that does not repeat.
    std::optional<TimedFrame> next();

    /// How many frames should be kept in hand, for them to last while it works out the next.
    std::size_t frames_to_buffer() const;

private:
    std::optional<TimedFrame> next_forward();
    std::optional<TimedFrame> next_backward();
    void prepare_next_lap();
    void begin_lap();

    std::unique_ptr<Clip> clip_;
    PlayRange range_;
    std::stop_token stop_;
    Duration lap_start_{};
    Duration reached_{};  ///< The end of the last frame, in the clip's time.

    /// A second decoder waits at the in point, since getting there can take hundreds of frames of decoding.
    std::future<std::unique_ptr<Clip>> next_lap_;
    std::unique_ptr<Clip> spare_;

    /// Codecs only run forward, so the way back is decoded in batches, each of which is given from its end.
    bool backward_ = false;
    std::deque<VideoFrame> batch_;
    Duration batch_start_{};
};

}  // namespace followspot
