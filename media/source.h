#pragma once

#include <optional>
#include <string>

#include "world/frame.h"

namespace followspot {

struct SourceStatus {
    std::string problem;  ///< Empty while frames arrive.
    double fps = 0;       ///< As delivered.
    Frame audience;       ///< Of the simulated stage only.

    double nominal_fps = 0;                  ///< What its mode promises; zero if it does not say.
    Duration jitter{};                       ///< Of its own time stamps: the RMS distance from an even beat.
    std::optional<Duration> exposure_time;   ///< Nothing while it is automatic, since cameras do not report it then.
    std::optional<bool> automatic_exposure;  ///< Nothing if the source does not say.
    std::string format;                      ///< As the frames arrive, such as MJPEG or YUY2.
    std::uint64_t damaged_frames = 0;        ///< Skipped because they were cut or damaged.
    std::uint64_t stale_frames = 0;          ///< Dropped before the decoder, because a newer one had arrived.
};

/// What a source that decodes may leave out.
struct ImageNeed {
    Box area{0, 0, 1, 1};           ///< Of the sensor's image, from (0, 0) to (1, 1).
    bool sideways = false;          ///< The observers see it turned by a quarter.
    std::vector<DetailNeed> needs;  ///< Of all observers. With none, every pixel of the area is needed.
    std::size_t cameras = 1;        ///< That share the processor's cores.
};

/// In the driver's own units. What is not set stays automatic.
struct CameraControls {
    std::optional<int> exposure;
    std::optional<int> gain;
    std::optional<int> focus;
    std::optional<int> white_balance;

    bool operator==(const CameraControls&) const = default;
};

/// Where frames come from.
class Source {
public:
    Source() = default;
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    virtual ~Source() = default;

    /// Capture thread only. Waits a moment for the next frame, and deals with any trouble by itself.
    virtual std::optional<Frame> next() = 0;

    /// Capture thread only. Until it is called, no frame is reduced.
    virtual void set_need(const ImageNeed& /*need*/) {}

    /// Any thread.
    virtual SourceStatus status() const { return {}; }

    /// Any thread. A source that has no controls ignores them.
    virtual void set_controls(const CameraControls& /*controls*/) {}

    /// Any thread. Holds what is automatic as it is now, or lets it go again. False if the source cannot.
    virtual bool lock_exposure(bool /*locked*/) { return false; }
};

}  // namespace followspot
