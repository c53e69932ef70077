#pragma once

#include <memory>
#include <optional>
#include <string>

#include "media/camera.h"
#include "media/packet.h"

namespace followspot {

enum class SourceKind { file, camera, url, pipeline };

SourceKind kind_of(const std::string& source);

/// One run of a GStreamer pipeline, from opening until it fails. A file loops. It leaves JPEG and raw frames as they
/// are, so that no time is spent on one that a newer one overtakes. Every call throws on failure.
class VideoPipeline {
public:
    /// `mode` is for a V4L2 camera.
    VideoPipeline(const std::string& source, const ModeRequest& mode);
    VideoPipeline(const VideoPipeline&) = delete;
    VideoPipeline& operator=(const VideoPipeline&) = delete;
    /// Does not wait long for a pipeline that hangs.
    ~VideoPipeline();

    /// The newest frame not yet taken, waiting at most `timeout` for one.
    std::optional<Packet> pull(Duration timeout);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
