#pragma once

#include "calibrate/gray_code.h"
#include "calibrate/rig.h"

namespace followspot {

/// Synchronises camera captures with projected patterns, whatever the projector's delay. Every call blocks.
class PatternCapture {
public:
    /// Lets the exposure settle and locks it, makes a first estimate of the delay, and dims the patterns if they clip.
    /// Throws a Refusal if the camera does not see them.
    explicit PatternCapture(Rig& rig);

    struct Delay {
        Duration time{}, uncertainty{};
    };

    /// The time from vblank until half of the light has changed, by the camera's time stamps. It alternates stripes
    /// with their inverse, so the room does not flash and automatic gain holds steady.
    /// Progress runs up to `progress_fraction`.
    Delay measure_delay(double progress_fraction);

    /// Projects a pattern, and returns a grey frame that shows it.
    Frame capture(Pattern pattern);

    /// Projects, captures and decodes the whole sequence. Progress runs from `progress_fraction` to nearly 1.
    Matches capture_gray_codes(double progress_fraction);

    bool is_exposure_locked() const { return exposure_locked_; }

private:
    /// Whether a frame that was exposed at this time after a swap showed the new pattern.
    struct DelaySample {
        Duration since_vblank;
        bool changed;
    };

    Frame next_grey_frame();
    Frame wait_until(TimePoint time);
    void find_probe_pixels(const Frame& normal, const Frame& inverse);
    bool shows_inverse(const Frame& frame) const;
    bool has_changed(const Frame& frame) const;
    void swap_stripes();
    Delay estimate_delay() const;
    void dim_if_clipped();

    Rig& rig_;
    Pattern stripes_;
    bool exposure_locked_ = false;
    Frame last_frame_;  ///< Shows the current pattern.
    Duration frame_interval_{};
    /// Samples of the camera pixels that the stripes light, and of those that their inverse lights.
    std::array<std::vector<int>, 2> probe_pixels_;
    double contrast_ = 0;
    std::vector<DelaySample> delay_samples_;
    Duration delay_{};
};

}  // namespace followspot
