#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/source.h"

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
};

std::unique_ptr<ControlPort> open_v4l2_controls(const std::string& device);

/// Sets the controls and reads them back, since drivers ignore and round values silently. Returns a warning for
/// each that did not take.
std::vector<std::string> apply_controls(ControlPort& port, const CameraControls& controls);

}  // namespace followspot
