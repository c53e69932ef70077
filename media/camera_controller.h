#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "core/mailbox.h"
#include "media/camera.h"

namespace followspot {

/// Keeps a camera's controls as they are wanted, through reconnections and a calibration's lock. A camera takes
/// milliseconds over each control, so the capture thread does the talking, between frames. Any thread, but where it
/// says otherwise.
class CameraController {
public:
    explicit CameraController(std::function<std::unique_ptr<ControlPort>()> open) : open_(std::move(open)) {}

    void want(const CameraControls& controls);

    /// A camera forgets its controls when it is unplugged, and some reset them when the stream starts.
    void restart(double nominal_fps);

    /// Capture thread only, for each frame. Sends what is due, and returns a warning for each control that did not
    /// take.
    std::vector<std::string> take_frame(const Frame& frame);

    /// Not on the capture thread, whose frames it watches for up to a few seconds. Ends all that is automatic, at the
    /// brightness that the picture has now, or lets it go again. False if the exposure stays automatic.
    bool lock(bool locked);

    /// Fills in the exposure.
    void describe(SourceStatus& status) const;

private:
    struct Exposure {
        std::optional<bool> automatic;
        std::optional<Duration> time;
    };

    std::vector<std::string> send(ControlPort& port);
    void hold(ControlPort& port);
    std::optional<double> meter();

    std::function<std::unique_ptr<ControlPort>()> open_;
    Guarded<CameraControls> wanted_;
    Guarded<Exposure> exposure_;
    std::atomic<bool> due_ = false;
    std::atomic<double> nominal_fps_ = 0;

    std::mutex talking_;  ///< Held while the camera is being talked to, and for the next four.
    bool locked_ = false;
    CameraControls held_;  ///< By the lock.
    std::optional<int> gain_before_;
    CameraControls last_wanted_;

    std::atomic<bool> metering_ = false;
    NewestFrame metered_;
};

}  // namespace followspot
