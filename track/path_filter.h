#pragma once

#include "track/imm_filter.h"
#include "track/measurement_noise.h"

namespace followspot {

/// An `ImmFilter` that works out how noisy its measurements are. A prop's may be good to a twentieth of a pixel or to
/// three pixels. A copyable value.
class PathFilter {
public:
    /// Turns radians and changes of scale into pixels, for which the filter is tuned: about the radius of a prop.
    static constexpr double lever_px = 150;

    /// `seconds` have passed since the last one, if there was one, and must then be more than zero.
    void correct(Vec2 measured, double seconds);

    /// From the last measurement on. There must have been one.
    Path path() const { return filter_->path(); }

private:
    std::optional<ImmFilter> filter_;
    MeasurementNoise noise_;
};

}  // namespace followspot
