#pragma once

#include <array>

#include "core/time.h"

namespace followspot {

/// Finds out whether swaps wait for a display, and for what period.
///
/// Slow swaps prove nothing: a copy to a virtual X server takes a steady 3 ms. So every other frame is held back a
/// little. With vsync the swaps still end on the display's grid; without it they echo the delay.
class VsyncProbe {
public:
    enum class Verdict { pending, vsync, no_vsync, unclear };

    /// How long after the last swap the next frame should start.
    Duration delay() const;

    /// Takes the end of each swap. After a verdict the probe is spent.
    Verdict observe(TimePoint swap_end);

    /// Valid after the verdict `vsync`.
    Duration period() const { return period_; }

private:
    static constexpr int settling_frames = 8;  ///< Lets a swap queue fill and shaders compile.
    static constexpr int pairs = 16;

    Verdict judge();

    int frames_ = 0;
    TimePoint last_end_;
    std::array<Duration, pairs> prompt_{};
    std::array<Duration, pairs> delayed_{};
    Duration period_{};
};

}  // namespace followspot
