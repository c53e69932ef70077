#pragma once

#include "track/constant_velocity_kalman.h"
#include "track/imm_filter.h"
#include "track/measurement_noise.h"
#include "world/detection.h"

namespace followspot {

/// The motion model for a class of objects.
enum class Motion {
    automatic,  ///< Estimated for each object from its detections.
    steady,     ///< Constant velocity, like a walker. It coasts through long occlusions.
    agile       ///< Manoeuvring, like a ball. It may change direction between two frames.
};

/// Estimates one object's position and size from its detections. The centre goes through both a constant-velocity
/// filter (steady) and an IMM filter (agile), and the one with the lower recent prediction error gets more weight.
/// A copyable value that never allocates.
class BoxFilter {
public:
    BoxFilter(const Box& box, Motion motion);

    /// The prediction step.
    void advance(double seconds);

    /// The log-likelihood ratio of `box` being this object against a new one. Minus infinity outside the gate.
    double affinity(const Box& box) const;

    void correct(const Box& box);

    /// The predicted centres from now on.
    Path path() const;
    Vec2 size() const { return {std::exp(log_width_.value()), std::exp(log_height_.value())}; }

private:
    double agile_noise_px() const;
    double steady_likelihood(Vec2 centre) const;
    double agile_likelihood(Vec2 centre) const;

    Motion motion_;
    double agile_probability_;
    double size_jitter_;  ///< A moving average of the relative change in size between detections.
    ConstantVelocityKalman log_width_, log_height_;
    double scale_px_;  ///< The geometric mean of width and height.
    ConstantVelocityKalman x_, y_;
    ImmFilter agile_;
    MeasurementNoise centre_noise_;
    Vec2 last_centre_, last_log_size_;
    double since_detection_s_ = 0;
};

}  // namespace followspot
