#pragma once

#include "track/constant_velocity_kalman.h"
#include "track/imm_filter.h"
#include "world/detection.h"

namespace followspot {

enum class Motion {
    automatic,
    steady,  ///< Like a walker: it keeps its course through long occlusions.
    agile    ///< Like a ball: it may be anywhere near in the next frame.
};

/// What is known of one object's place and size. It is followed both as a steady and as an agile thing, and believed
/// to be whichever has foretold its detections better.
class BoxFilter {
public:
    BoxFilter(const Box& box, Motion motion);

    void advance(double seconds);

    /// The logarithm of how much likelier a box is to be this object than a new one. Very low if it is far off.
    double affinity(const Box& box) const;

    void correct(const Box& box);

    Path path() const;
    Vec2 size() const { return {std::exp(log_width_.value()), std::exp(log_height_.value())}; }

private:
    double jitter_px() const;
    double steady_density(Vec2 centre) const;

    double agile_density(Vec2 centre) const;

    Motion motion_;
    double agility_;      ///< The probability that it is agile.
    double size_jitter_;  ///< How much its detections' sizes scatter, as a share of them.
    ConstantVelocityKalman log_width_, log_height_;
    double scale_;
    ConstantVelocityKalman x_, y_;
    ImmFilter agile_;
    Vec2 last_centre_, last_log_size_;
    double unseen_s_ = 0;
};

}  // namespace followspot
