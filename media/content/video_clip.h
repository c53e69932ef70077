#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "world/frame.h"

namespace followspot {

/// A video file that plays at its own rate, silently, and loops with no gap. It decodes a few frames ahead on threads
/// of its own, and rests while it is not polled. Any one thread but the render thread.
class VideoClip {
public:
    /// Does not wait for the first frame. Throws, naming the file, if it is missing.
    explicit VideoClip(const std::filesystem::path& file);
    VideoClip(const VideoClip&) = delete;
    VideoClip& operator=(const VideoClip&) = delete;
    ~VideoClip();

    /// The frame that is due, if it has not been taken yet: RGBA with straight alpha, top row first, with no padding.
    /// Never blocks. Throws, naming the file, once it has turned out to be damaged or too large.
    std::optional<Frame> poll(TimePoint now = Clock::now());

private:
    struct Player;
    std::unique_ptr<Player> player_;
};

}  // namespace followspot
