#pragma once

#include "calibrate/delay_fit.h"
#include "calibrate/gray_code.h"
#include "calibrate/rig.h"
#include "core/stamp_smoother.h"

namespace followspot {

/// Half a refresh of the slowest projector, which is the most that a camera in step with it leaves open.
inline constexpr Duration max_delay_uncertainty = 22ms;

/// Synchronises camera captures with projected patterns, whatever the projector's delay. Every call blocks.
class PatternCapture {
public:
    /// Lets the exposure settle and locks it, makes a first estimate of the delay, and dims the patterns if they clip.
    /// Throws a Refusal if the camera does not see them.
    explicit PatternCapture(Rig& rig);

    /// Alternates stripes with their inverse, so the room does not flash and automatic gain holds steady. Progress runs
    /// up to `progress_fraction`.
    DelayMeasurement measure_delay(double progress_fraction);

    /// Projects a pattern, and returns a grey frame in which nothing is left of the one before.
    Frame capture(Pattern pattern);

    /// Projects, captures and decodes the whole sequence. Progress runs from `progress_fraction` to nearly 1.
    Matches capture_gray_codes(double progress_fraction);

    bool is_exposure_locked() const { return exposure_locked_; }

private:
    /// The probes in some of the camera's rows. A rolling shutter exposes each band at a time of its own.
    struct Band {
        struct Probe {
            int pixel;
            float light;  ///< Under the stripes and under their inverse, added.
        };
        double row = 0;  ///< From 0 to 1.
        std::array<std::vector<Probe>, 2> probes;
    };

    Frame next_grey_frame();
    Frame wait_until(TimePoint time);
    void find_probe_pixels(const Frame& normal, const Frame& inverse);
    void make_bands(const Frame& normal, const Frame& inverse);
    std::vector<double> balances(const Frame& frame) const;
    bool shows_inverse(const Frame& frame) const;
    bool has_changed(const Frame& frame) const;
    void swap_stripes();
    DelayMeasurement estimate_delay() const;
    void dim_if_clipped();

    Rig& rig_;
    Pattern stripes_;
    bool exposure_locked_ = false;
    Frame last_frame_;  ///< Shows the current pattern.
    Duration frame_interval_{};
    /// Samples of the camera pixels that the stripes light, and of those that their inverse lights.
    std::array<std::vector<int>, 2> probe_pixels_;
    double contrast_ = 0;
    std::vector<Band> bands_;
    StampSmoother stamps_;
    double jitter_variance_ms2_ = 0;
    std::vector<DelaySample> delay_samples_;
    std::vector<double> transitions_ms_;  ///< Of each swap, from the first frame that changed to the last.
    DelayMeasurement delay_;
};

}  // namespace followspot
