#pragma once

#include <memory>
#include <string>

#include "core/error.h"
#include "world/frame.h"

namespace followspot {

/// Sends pictures to another program through GStreamer.
class VideoOut {
public:
    /// `address` is /dev/videoN, shm:SOCKET, tcp://ADDRESS:PORT, ndi:NAME or gst:PIPELINE. Throws if it cannot be
    /// opened.
    VideoOut(const std::string& address, Notify notify);
    VideoOut(const VideoOut&) = delete;
    VideoOut& operator=(const VideoOut&) = delete;
    ~VideoOut();

    /// Takes a packed RGBA picture, and never waits: one that the receiver has not taken yet is dropped. After an error
    /// it warns once, and starts again every second. One thread at a time.
    void send(const Frame& picture, double rate_hz);

private:
    struct Pipeline;
    std::unique_ptr<Pipeline> pipeline_;
};

/// Throws what `VideoOut` would on any machine.
void check_video_address(const std::string& address);

}  // namespace followspot
