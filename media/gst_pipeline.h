#pragma once

#include <memory>
#include <optional>
#include <string>

#include "world/frame.h"

namespace followspot {

enum class SourceKind { file, camera, url, pipeline };

SourceKind kind_of(const std::string& source);

/// One run of a GStreamer pipeline, from opening until it fails. A file loops. Every call throws on failure.
class VideoPipeline {
public:
    /// `camera_size` is the least that a V4L2 camera's mode should have.
    VideoPipeline(const std::string& source, Size camera_size);
    VideoPipeline(const VideoPipeline&) = delete;
    VideoPipeline& operator=(const VideoPipeline&) = delete;
    /// Does not wait long for a pipeline that hangs.
    ~VideoPipeline();

    /// The newest frame not yet taken, waiting at most `timeout` for one.
    std::optional<Frame> pull(Duration timeout);

    /// What the stream says its rate is, after the first frame; zero if it does not say.
    double nominal_fps() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
