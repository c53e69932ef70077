#pragma once

#include <linux/videodev2.h>

#include <algorithm>
#include <cmath>

#include "core/mailbox.h"
#include "media/camera.h"

namespace followspot::test {

/// Like a real webcam, it ignores a value while that is automatic, and clamps it without a word. While automatic it
/// reports its last manual exposure, and goes back to that afterwards. Its focus is never automatic.
struct FakeCamera {
    bool stuck_on_automatic = false;
    int mode = V4L2_EXPOSURE_APERTURE_PRIORITY;
    int exposure = 333;
    int focus = 40;
    int automatic_white = 1;
    int white_balance = 4600;
    std::optional<int> gain;    ///< If it has one.
    double light = 1.0 / 3000;  ///< The share of white for each step of exposure.

    int brightness() const {
        constexpr int chosen_by_itself = 120;
        if (mode != V4L2_EXPOSURE_MANUAL) return chosen_by_itself;
        return static_cast<int>(255 * std::pow(std::min(1.0, light * exposure * (1 + gain.value_or(0) / 50.0)), 0.45));
    }
};

class FakeControls final : public ControlPort {
public:
    explicit FakeControls(Guarded<FakeCamera>& camera) : camera_(camera) {}

    void set(std::uint32_t control, int value) override {
        camera_.with([&](FakeCamera& camera) {
            if (control == V4L2_CID_EXPOSURE_AUTO && !camera.stuck_on_automatic && value != V4L2_EXPOSURE_AUTO)
                camera.mode = value;
            if (control == V4L2_CID_EXPOSURE_ABSOLUTE && camera.mode == V4L2_EXPOSURE_MANUAL)
                camera.exposure = std::min(value, 500);
            if (control == V4L2_CID_GAIN && camera.gain) camera.gain = value;
            if (control == V4L2_CID_FOCUS_ABSOLUTE) camera.focus = value;
            if (control == V4L2_CID_AUTO_WHITE_BALANCE) camera.automatic_white = value;
            if (control == V4L2_CID_WHITE_BALANCE_TEMPERATURE && camera.automatic_white == 0)
                camera.white_balance = value;
        });
    }

    std::optional<int> get(std::uint32_t control) override {
        const FakeCamera camera = camera_.copy();
        switch (control) {
            case V4L2_CID_EXPOSURE_AUTO: return camera.mode;
            case V4L2_CID_EXPOSURE_ABSOLUTE: return camera.exposure;
            case V4L2_CID_GAIN: return camera.gain;
            case V4L2_CID_FOCUS_ABSOLUTE: return camera.focus;
            case V4L2_CID_AUTO_WHITE_BALANCE: return camera.automatic_white;
            case V4L2_CID_WHITE_BALANCE_TEMPERATURE: return camera.white_balance;
            default: return std::nullopt;
        }
    }

    std::optional<ControlRange> range(std::uint32_t control) override {
        return get(control) ? std::optional(ControlRange{0, 500, 1, 25}) : std::nullopt;
    }

private:
    Guarded<FakeCamera>& camera_;
};

}  // namespace followspot::test
