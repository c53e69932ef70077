#pragma once

#include <functional>
#include <stop_token>

#include "core/error.h"
#include "media/camera.h"
#include "media/source.h"

namespace followspot {

struct VideoOptions {
    std::string source;  ///< A video file, a recording, a camera as `find_camera` takes it, a URL, or gst:PIPELINE.
    ModeRequest mode;
    CameraControls controls;
    /// Opens the source's controls. By default only a V4L2 camera has any.
    std::function<std::unique_ptr<ControlPort>()> open_controls;
    std::stop_token cancelled;  ///< Ends the wait for the first frame.
};

/// Throws, naming the source and the cause, unless it delivers a first frame. After that it
/// never throws: it reports what is wrong and keeps trying to open the source again.
std::unique_ptr<Source> open_video(VideoOptions options, Notify notify);

}  // namespace followspot
