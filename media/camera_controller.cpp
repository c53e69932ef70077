#include "media/camera_controller.h"

#include <linux/videodev2.h>

#include <utility>

#include "media/exposure_lock.h"

namespace followspot {

void CameraController::want(const CameraControls& controls) {
    wanted_.with([&](CameraControls& wanted) { wanted = controls; });
    due_ = true;
}

void CameraController::restart(double nominal_fps) {
    nominal_fps_ = nominal_fps;
    due_ = true;
}

std::vector<std::string> CameraController::take_frame(const Frame& frame) {
    if (metering_) metered_.put(frame);
    const std::unique_lock lock(talking_, std::try_to_lock);
    return lock && due_.exchange(false) ? send(*open_()) : std::vector<std::string>();
}

std::vector<std::string> CameraController::send(ControlPort& port) {
    const CameraControls wanted = wanted_.copy();
    std::vector<std::string> warnings =
        apply_controls(port, filled_from(wanted, held_), std::exchange(last_wanted_, wanted), locked_);
    const std::optional<int> steps = port.get(V4L2_CID_EXPOSURE_ABSOLUTE);
    Exposure exposure;
    if (steps || port.get(V4L2_CID_EXPOSURE_AUTO)) exposure.automatic = !exposure_is_manual(port);
    if (steps && exposure.automatic == false) exposure.time = *steps * exposure_unit;
    exposure_.with([&](Exposure& known) { known = exposure; });
    return warnings;
}

std::optional<double> CameraController::meter() {
    // Frames that were exposed before a change are still on their way, and a camera takes a few more to obey.
    constexpr int frames_to_settle = 6;
    constexpr Duration patience = 2s;
    const std::uint64_t settled = metered_.as_decoded().number + frames_to_settle;
    metered_.wait_for_newer(settled, Clock::now() + patience);
    const Frame frame = metered_.as_decoded();
    return frame.number > settled ? std::optional(mean_brightness(frame)) : std::nullopt;
}

void CameraController::hold(ControlPort& port) {
    constexpr double usual_fps = 30;
    const CameraControls wanted = wanted_.copy();
    metering_ = !wanted.exposure && !exposure_is_manual(port);
    const std::optional<double> brightness = metering_ ? meter() : std::nullopt;
    locked_ = true;
    send(port);
    if (brightness && exposure_is_manual(port)) {
        gain_before_ = port.get(V4L2_CID_GAIN);
        held_ = match_brightness(
            port, [this] { return meter(); }, *brightness,
            from_seconds(1 / (nominal_fps_ > 0 ? nominal_fps_.load() : usual_fps)), !wanted.gain);
    }
    metering_ = false;
    metered_.put({});
}

bool CameraController::lock(bool locked) {
    const std::lock_guard lock(talking_);
    const std::unique_ptr<ControlPort> port = open_();
    if (locked) {
        hold(*port);
    } else {
        if (held_.gain && gain_before_) port->set(V4L2_CID_GAIN, *gain_before_);
        held_ = {};
        locked_ = false;
    }
    send(*port);
    return !locked || exposure_is_manual(*port);
}

void CameraController::describe(SourceStatus& status) const {
    const Exposure exposure = exposure_.copy();
    status.automatic_exposure = exposure.automatic;
    status.exposure_time = exposure.time;
}

}  // namespace followspot
