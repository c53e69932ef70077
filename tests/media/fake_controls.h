#pragma once

#include <linux/videodev2.h>

#include <algorithm>

#include "core/mailbox.h"
#include "media/camera.h"

namespace followspot::test {

/// Like a real webcam, it ignores an exposure while that is automatic, and clamps it without a word.
struct FakeCamera {
    bool stuck_on_automatic = false;
    int mode = V4L2_EXPOSURE_APERTURE_PRIORITY;
    int exposure = 333;
};

class FakeControls final : public ControlPort {
public:
    explicit FakeControls(Guarded<FakeCamera>& camera) : camera_(camera) {}

    void set(std::uint32_t control, int value) override {
        camera_.with([&](FakeCamera& camera) {
            if (control == V4L2_CID_EXPOSURE_AUTO && !camera.stuck_on_automatic) camera.mode = value;
            if (control == V4L2_CID_EXPOSURE_ABSOLUTE && camera.mode == V4L2_EXPOSURE_MANUAL)
                camera.exposure = std::min(value, 500);
        });
    }

    std::optional<int> get(std::uint32_t control) override {
        if (control == V4L2_CID_EXPOSURE_AUTO) return camera_.copy().mode;
        return control == V4L2_CID_EXPOSURE_ABSOLUTE ? std::optional(camera_.copy().exposure) : std::nullopt;
    }

private:
    Guarded<FakeCamera>& camera_;
};

}  // namespace followspot::test
