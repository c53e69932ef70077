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
    /// In rising order of preference. MJPEG takes time to decode, and Bayer has no white balance.
    enum class Kind { bayer, mjpeg, grey16, grey, colour };

    Kind kind = Kind::colour;
    std::string format;  ///< GStreamer's name for a raw format.
    Size size;
    int frames = 0;  ///< The rate is `frames` in `seconds`.
    int seconds = 1;

    double fps() const { return 1.0 * frames / seconds; }
};

/// As the setting `camera.format` has it.
std::string_view name_of(CameraMode::Kind kind);

struct ModeRequest {
    Size size{1280, 720};  ///< The least.
    double rate_hz = 0;    ///< Zero for the fastest.
    std::string format = "auto";
};

/// The modes of the format that are at least as large as asked, or of the largest size if none is. Bayer is taken
/// automatically only where there is nothing else.
std::vector<CameraMode> fitting_modes(std::span<const CameraMode> modes, const ModeRequest& request);

/// Of those, the fastest or the one at the rate; among equals the smallest. Nothing if there are no modes at all.
/// Throws, saying what there is, if the camera lacks the format or the rate.
std::optional<CameraMode> choose_mode(std::span<const CameraMode> modes, const ModeRequest& request);

inline std::optional<CameraMode> choose_mode(std::span<const CameraMode> modes, Size wanted) {
    return choose_mode(modes, ModeRequest{wanted});
}

/// The rates of these modes, the fastest first, to a hundredth.
std::vector<double> rates_of(std::span<const CameraMode> modes);

/// Of V4L2's control for the exposure.
inline constexpr Duration exposure_unit = 100us;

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
/// While `locked`, it stops being automatic and gets no value, since what the camera reports may be stale.
std::vector<std::string> apply_controls(ControlPort& port, const CameraControls& controls,
                                        const CameraControls& before = {}, bool locked = false);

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
