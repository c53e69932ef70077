#pragma once

#include <string>
#include <thread>

#include "world/frame.h"
#include "world/pattern.h"

namespace followspot {

/// The projector and camera that a calibration drives: the running engine, or the simulated stage on a stepped clock.
/// Use it from one thread. Any call may block, and throws if the camera is lost or the operator cancels.
class Rig {
public:
    Rig() = default;
    Rig(const Rig&) = delete;
    Rig& operator=(const Rig&) = delete;
    virtual ~Rig() = default;

    virtual Size output_size() const = 0;

    /// Returns once the pattern is being shown, with the vblank of the first frame that had it.
    virtual TimePoint project(const Pattern& pattern) = 0;

    /// The newest frame that has not been returned before, as the sensor made it: not rotated or cropped.
    virtual Frame next_frame() = 0;

    /// Holds exposure, gain and white balance as they are, until the rig is destroyed. False if the camera cannot.
    virtual bool lock_exposure() = 0;

    /// The camera's, if it is known.
    virtual std::optional<Duration> exposure_time() const { return std::nullopt; }

    /// Whether any of the cameras that watch the patterns together wishes something. Each must ask at the same step.
    virtual bool any_camera(bool wishes) { return wishes; }

    virtual void idle(Duration time) { std::this_thread::sleep_for(time); }

    /// `fraction` runs from 0 to 1, and `activity` is shown to the operator.
    virtual void progress(double /*fraction*/, const std::string& /*activity*/) {}
};

}  // namespace followspot
