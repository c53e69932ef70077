#pragma once

#include <memory>
#include <string>

#include "core/time.h"
#include "world/geometry.h"

using GstSample = struct _GstSample;  // NOLINT(bugprone-reserved-identifier): GStreamer's own name.

namespace followspot {

/// A frame as its source sent it: a JPEG, or raw or Bayer pixels.
struct Packet {
    std::shared_ptr<const std::string> jpeg;
    std::shared_ptr<GstSample> raw;

    std::string format;      ///< As `SourceStatus` has it.
    Size size;               ///< What the stream says of itself,
    double nominal_fps = 0;  ///< or zero.

    /// The source's own. Linux stamps a USB camera's frame at its first packet, some milliseconds late and unevenly.
    TimePoint stamp;
    TimePoint exposure;  ///< The stamp, made even. Its mean delay stays, and the calibration measures that.
    TimePoint arrival;
    int overtaken = 0;  ///< Frames before it that were never taken.
};

}  // namespace followspot
