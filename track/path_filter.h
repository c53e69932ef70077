#pragma once

#include "track/imm_filter.h"

namespace followspot {

/// An `ImmFilter` that works out how noisy its measurements are. A prop's may be good to a twentieth of a pixel or to
/// three pixels, and the better they are, the sooner a change of course can be believed. A copyable value.
class PathFilter {
public:
    /// Turns radians and changes of scale into pixels, for which the filter is tuned: about the radius of a prop.
    static constexpr double lever_px = 150;

    /// `seconds` have passed since the last one, if there was one, and must then be more than zero.
    void correct(Vec2 measured, double seconds);

    /// From the last measurement on. There must have been one.
    Path path() const { return filter_->path(); }

private:
    void learn_noise(Vec2 measured);

    std::optional<ImmFilter> filter_;
    /// The last measurements, newest first, and how long before the next one they were made.
    std::array<Vec2, 3> recent_{};
    std::array<double, 3> ages_s_{};
    int count_ = 0;  ///< Stops at the number that the noise is averaged over.
    double variance_px2_ = 1;
};

}  // namespace followspot
