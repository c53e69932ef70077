#include "media/camera.h"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "core/error.h"

namespace followspot {
namespace {

class V4l2Port final : public ControlPort {
public:
    explicit V4l2Port(const std::string& device) : descriptor_(open(device.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK)) {}
    ~V4l2Port() override {
        if (descriptor_ >= 0) close(descriptor_);
    }

    void set(std::uint32_t control, int value) override {
        v4l2_control request{control, value};
        ioctl(descriptor_, VIDIOC_S_CTRL, &request);
    }

    std::optional<int> get(std::uint32_t control) override {
        v4l2_control request{control, 0};
        return ioctl(descriptor_, VIDIOC_G_CTRL, &request) == 0 ? std::optional(request.value) : std::nullopt;
    }

private:
    int descriptor_;
};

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

std::vector<std::string> apply_controls(ControlPort& port, const CameraControls& controls) {
    std::vector<std::string> warnings;
    const auto apply = [&](const char* name, std::optional<int> wanted, std::uint32_t control, std::uint32_t mode,
                           int manual) {
        if (!wanted) return;
        // A value is ignored while its automatic mode is on, so the mode goes first.
        port.set(mode, manual);
        port.set(control, *wanted);
        const std::optional<int> actual = port.get(control);
        if (!actual) {
            warnings.push_back(text("the camera has no ", name, " control"));
        } else if (port.get(mode).value_or(manual) != manual) {
            warnings.push_back(text("the camera keeps its ", name, " automatic"));
        } else if (actual != wanted) {
            warnings.push_back(text("the camera set its ", name, " to ", *actual, ", not ", *wanted));
        }
    };
    // Cameras halve their rate in the dark unless told that the rate comes first.
    port.set(V4L2_CID_EXPOSURE_AUTO_PRIORITY, 0);
    apply("exposure", controls.exposure, V4L2_CID_EXPOSURE_ABSOLUTE, V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_MANUAL);
    apply("gain", controls.gain, V4L2_CID_GAIN, V4L2_CID_AUTOGAIN, 0);
    return warnings;
}

}  // namespace followspot
