#pragma once

#include <array>

#include "world/geometry.h"

namespace followspot {

/// Works out how noisy the measurements of a moving point are. The better they are, the sooner a filter can believe
/// a change of course. A copyable value.
class MeasurementNoise {
public:
    /// `seconds` have passed since the last one, if there was one, and must then be more than zero.
    void add(Vec2 measured, double seconds);

    double sigma_px() const { return std::sqrt(variance_px2_); }

private:
    void learn(Vec2 measured);

    /// The last measurements, newest first, and how long before the next one they were made.
    std::array<Vec2, 3> recent_{};
    std::array<double, 3> ages_s_{};
    int count_ = 0;  ///< Stops at the number that the noise is averaged over.
    double variance_px2_ = 1;
};

}  // namespace followspot
