#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "media/source.h"

namespace followspot {

struct CameraMode {
    bool compressed = false;  ///< MJPEG.
    std::string format;       ///< GStreamer's name for a raw format.
    Size size;
    int frames = 0;  ///< The rate is `frames` in `seconds`.
    int seconds = 1;

    double fps() const { return 1.0 * frames / seconds; }
};

/// The fastest mode of at least `wanted`'s size, or of the largest size there is if none is that large. Among equals
/// the smallest wins, and raw beats MJPEG, which takes time to decode.
std::optional<CameraMode> choose_mode(std::span<const CameraMode> modes, Size wanted);

/// In the driver's own units.
struct ControlRange {
    int lowest = 0, highest = 0, step = 1;
    int usual = 0;  ///< The driver's default.
};

/// A camera's V4L2 controls.
class ControlPort {
public:
    ControlPort() = default;
    ControlPort(const ControlPort&) = delete;
    ControlPort& operator=(const ControlPort&) = delete;
    virtual ~ControlPort() = default;

    virtual void set(std::uint32_t control, int value) = 0;
    /// Nothing if the camera lacks the control.
    virtual std::optional<int> get(std::uint32_t control) = 0;
    virtual std::optional<ControlRange> range(std::uint32_t control) = 0;
};

std::unique_ptr<ControlPort> open_v4l2_controls(const std::string& device);

/// Sets the controls and reads them back, since drivers ignore and round values silently. Returns a warning for
/// each that did not take. What is not set becomes automatic; if it cannot, and was set `before`, it gets its default.
std::vector<std::string> apply_controls(ControlPort& port, const CameraControls& controls,
                                        const CameraControls& before = {});

/// The values that the camera has now, automatic or not.
CameraControls read_controls(ControlPort& port);

/// `controls`, with what it leaves unset taken from `others`.
CameraControls filled_from(CameraControls controls, const CameraControls& others);

/// Whether the camera has an exposure, and has stopped choosing it.
bool exposure_is_manual(ControlPort& port);

struct ControlInfo {
    std::string key;  ///< Its setting is camera.KEY.
    ControlRange range;
    int value = 0;
};

/// Those of `CameraControls` that the camera has.
std::vector<ControlInfo> describe_controls(ControlPort& port);

}  // namespace followspot
