#include "media/camera.h"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "core/descriptor.h"
#include "core/error.h"

namespace followspot {
namespace {

class V4l2Port final : public ControlPort {
public:
    explicit V4l2Port(const std::string& device) : device_(open(device.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK)) {}

    void set(std::uint32_t control, int value) override {
        v4l2_control request{control, value};
        ioctl(device_.get(), VIDIOC_S_CTRL, &request);
    }

    std::optional<int> get(std::uint32_t control) override {
        v4l2_control request{control, 0};
        return ioctl(device_.get(), VIDIOC_G_CTRL, &request) == 0 ? std::optional(request.value) : std::nullopt;
    }

    std::optional<ControlRange> range(std::uint32_t control) override {
        v4l2_queryctrl query{.id = control};
        if (ioctl(device_.get(), VIDIOC_QUERYCTRL, &query) != 0 || (query.flags & V4L2_CTRL_FLAG_DISABLED) != 0)
            return std::nullopt;
        return ControlRange{query.minimum, query.maximum, query.step, query.default_value};
    }

private:
    Descriptor device_;
};

/// A value, and the mode that says whether the camera chooses it.
struct Knob {
    const char* key;
    const char* name;
    std::optional<int> CameraControls::* member;
    std::uint32_t value, mode;
    int manual = 0;
    std::array<int, 2> automatic{1, 1};  ///< A camera knows one or the other.
};

// clang-format off
constexpr std::array<Knob, 4> knobs{{
    {"exposure", "exposure", &CameraControls::exposure, V4L2_CID_EXPOSURE_ABSOLUTE, V4L2_CID_EXPOSURE_AUTO,
     V4L2_EXPOSURE_MANUAL, {V4L2_EXPOSURE_APERTURE_PRIORITY, V4L2_EXPOSURE_AUTO}},
    {"gain", "gain", &CameraControls::gain, V4L2_CID_GAIN, V4L2_CID_AUTOGAIN},
    {"focus", "focus", &CameraControls::focus, V4L2_CID_FOCUS_ABSOLUTE, V4L2_CID_FOCUS_AUTO},
    {"white_balance", "white balance", &CameraControls::white_balance, V4L2_CID_WHITE_BALANCE_TEMPERATURE,
     V4L2_CID_AUTO_WHITE_BALANCE}}};
// clang-format on

/// Returns what went wrong, or nothing.
std::string hold(ControlPort& port, const Knob& knob, int wanted) {
    // A value is ignored while its automatic mode is on, so the mode goes first.
    port.set(knob.mode, knob.manual);
    port.set(knob.value, wanted);
    const std::optional<int> actual = port.get(knob.value);
    if (!actual) return text("the camera has no ", knob.name, " control");
    if (port.get(knob.mode).value_or(knob.manual) != knob.manual)
        return text("the camera keeps its ", knob.name, " automatic");
    return actual == wanted ? "" : text("the camera set its ", knob.name, " to ", *actual, ", not ", wanted);
}

void let_go(ControlPort& port, const Knob& knob, bool was_held) {
    for (const int mode : knob.automatic) {
        if (port.get(knob.mode) == knob.manual) port.set(knob.mode, mode);
    }
    if (!was_held || port.get(knob.mode).value_or(knob.manual) != knob.manual) return;
    if (const std::optional<ControlRange> range = port.range(knob.value)) port.set(knob.value, range->usual);
}

}  // namespace

std::optional<CameraMode> choose_mode(std::span<const CameraMode> modes, Size wanted) {
    const auto merit = [&](const CameraMode& mode) {
        const bool fits = mode.size.width >= wanted.width && mode.size.height >= wanted.height;
        const int pixels = mode.size.width * mode.size.height;
        return std::tuple(fits, fits ? 0 : pixels, std::lround(mode.fps()), -pixels, !mode.compressed);
    };
    return modes.empty() ? std::nullopt : std::optional(std::ranges::max(modes, {}, merit));
}

std::unique_ptr<ControlPort> open_v4l2_controls(const std::string& device) {
    return std::make_unique<V4l2Port>(device);
}

std::vector<std::string> apply_controls(ControlPort& port, const CameraControls& controls,
                                        const CameraControls& before) {
    // Cameras halve their rate in the dark unless told that the rate comes first.
    port.set(V4L2_CID_EXPOSURE_AUTO_PRIORITY, 0);
    std::vector<std::string> warnings;
    for (const Knob& knob : knobs) {
        const std::optional<int> wanted = controls.*knob.member;
        if (!wanted) {
            let_go(port, knob, (before.*knob.member).has_value());
        } else if (std::string warning = hold(port, knob, *wanted); !warning.empty()) {
            warnings.push_back(std::move(warning));
        }
    }
    return warnings;
}

CameraControls read_controls(ControlPort& port) {
    CameraControls controls;
    for (const Knob& knob : knobs) controls.*knob.member = port.get(knob.value);
    return controls;
}

CameraControls filled_from(CameraControls controls, const CameraControls& others) {
    for (const Knob& knob : knobs) {
        if (!(controls.*knob.member)) controls.*knob.member = others.*knob.member;
    }
    return controls;
}

bool exposure_is_manual(ControlPort& port) {
    const Knob& exposure = knobs[0];
    const std::optional<int> mode = port.get(exposure.mode);
    return mode ? mode == exposure.manual : port.get(exposure.value).has_value();
}

std::vector<ControlInfo> describe_controls(ControlPort& port) {
    std::vector<ControlInfo> controls;
    for (const Knob& knob : knobs) {
        if (const std::optional<ControlRange> range = port.range(knob.value))
            controls.push_back({knob.key, *range, port.get(knob.value).value_or(range->usual)});
    }
    return controls;
}

}  // namespace followspot
