#pragma once

#include "calibrate/gray_code.h"
#include "calibrate/rig.h"

namespace followspot {

/// Keeps captures in step with patterns, whatever the display's delay. Every call blocks.
class PatternCapture {
public:
    /// Lets the exposure settle and locks it, finds the delay roughly, and dims the patterns if they clip.
    /// Throws a Refusal if the camera does not see them.
    explicit PatternCapture(Rig& rig);

    struct Delay {
        Duration time{}, doubt{};
    };

    /// From vblank until the camera's time stamps say that half of the light has changed. It swaps stripes for their
    /// inverse, so the room does not flash and an automatic gain stays put. Progress runs up to `share`.
    Delay measure_delay(double share);

    /// In grey.
    Frame capture(Pattern pattern);

    /// Progress runs from `share` to nearly one.
    Matches read_codes(double share);

    bool is_locked() const { return locked_; }

private:
    struct Sighting {
        Duration after;
        bool changed;
    };

    Frame next();
    Frame wait_until(TimePoint time);
    void find_stripes(const Frame& plain, const Frame& inverse);
    bool shows_inverse(const Frame& frame) const;
    bool has_changed(const Frame& frame) const;
    void swap_stripes();
    Delay best_delay() const;
    void dim_if_clipped();

    Rig& rig_;
    Pattern stripes_;
    bool locked_ = false;
    Frame last_;  ///< Of the pattern that is up.
    Duration interval_{};
    /// Some of the pixels that the stripes light, and some of those that their inverse lights.
    std::array<std::vector<int>, 2> lit_;
    double contrast_ = 0;
    std::vector<Sighting> sightings_;
    Duration delay_{};
};

}  // namespace followspot
