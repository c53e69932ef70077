#include "media/camera.h"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>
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

long pixels_of(const CameraMode& mode) {
    return static_cast<long>(mode.size.width) * mode.size.height;
}

std::string listed(const auto& items) {
    std::string list;
    for (const auto& item : items) list += text(list.empty() ? "" : ", ", item);
    return list;
}

}  // namespace

std::string_view name_of(CameraMode::Kind kind) {
    constexpr std::array<std::string_view, 5> names{"bayer", "mjpeg", "grey16", "grey", "colour"};
    return names.at(static_cast<std::size_t>(kind));
}

std::vector<CameraMode> fitting_modes(std::span<const CameraMode> modes, const ModeRequest& request) {
    const auto is_bayer = [](const CameraMode& mode) { return mode.kind == CameraMode::Kind::bayer; };
    const bool only_bayer = std::ranges::all_of(modes, is_bayer);
    std::vector<CameraMode> fitting(modes.begin(), modes.end());
    std::erase_if(fitting, [&](const CameraMode& mode) {
        return request.format == "auto" ? is_bayer(mode) && !only_bayer : name_of(mode.kind) != request.format;
    });
    const auto fit = [&](const CameraMode& mode) {
        const bool is_enough = mode.size.width >= request.size.width && mode.size.height >= request.size.height;
        return is_enough ? std::numeric_limits<long>::max() : pixels_of(mode);
    };
    const long best = fitting.empty() ? 0 : fit(std::ranges::max(fitting, {}, fit));
    std::erase_if(fitting, [&](const CameraMode& mode) { return fit(mode) < best; });
    return fitting;
}

std::vector<double> rates_of(std::span<const CameraMode> modes) {
    std::set<double, std::greater<>> rates;
    for (const CameraMode& mode : modes) rates.insert(std::round(100 * mode.fps()) / 100);
    return {rates.begin(), rates.end()};
}

std::optional<CameraMode> choose_mode(std::span<const CameraMode> modes, const ModeRequest& request) {
    constexpr double same_rate = 0.005;  // So that 60 also means 59.94.
    if (modes.empty()) return std::nullopt;
    std::vector<CameraMode> fitting = fitting_modes(modes, request);
    if (fitting.empty()) {
        std::set<std::string_view> formats;
        for (const CameraMode& mode : modes) formats.insert(name_of(mode.kind));
        fail("it does not offer the format ", request.format, "; it has ", listed(formats));
    }
    const auto miss = [&](const CameraMode& mode) {
        return request.rate_hz > 0 ? std::abs(mode.fps() / request.rate_hz - 1) : 0;
    };
    const std::vector<double> rates = rates_of(fitting);
    std::erase_if(fitting, [&](const CameraMode& mode) { return miss(mode) > same_rate; });
    if (fitting.empty())
        fail("it does not offer ", request.rate_hz, " frames a second at this size; it has ", listed(rates));
    return std::ranges::max(fitting, {}, [&](const CameraMode& mode) {
        return std::tuple(request.rate_hz > 0 ? 0 : std::lround(mode.fps()), -pixels_of(mode), -miss(mode), mode.kind);
    });
}

std::unique_ptr<ControlPort> open_v4l2_controls(const std::string& device) {
    return std::make_unique<V4l2Port>(device);
}

std::vector<std::string> apply_controls(ControlPort& port, const CameraControls& controls, const CameraControls& before,
                                        bool locked) {
    // Cameras halve their rate in the dark unless told that the rate comes first.
    port.set(V4L2_CID_EXPOSURE_AUTO_PRIORITY, 0);
    std::vector<std::string> warnings;
    for (const Knob& knob : knobs) {
        const std::optional<int> wanted = controls.*knob.member;
        if (!wanted && locked) {
            port.set(knob.mode, knob.manual);
        } else if (!wanted) {
            let_go(port, knob, (before.*knob.member).has_value());
        } else if (std::string warning = hold(port, knob, *wanted); !warning.empty()) {
            warnings.push_back(std::move(warning));
        }
    }
    return warnings;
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
