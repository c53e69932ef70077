#pragma once

#include <array>

#include "world/track.h"

namespace followspot {

/// The floor on measurement noise: no detector is assumed to be more precise.
inline constexpr double min_noise_px = 1;

/// An interacting multiple model (IMM) filter for a point that may rest, drift, swing, fly or bounce.
///
/// It runs a Kalman filter for each mode of motion, and weights them by the likelihood of each measurement. Both axes
/// share a covariance and gravity is part of the state, so the camera may be mounted at any angle. Units are pixels and
/// seconds, and `noise_px` is a measurement's standard deviation. A copyable value that reads no clock.
class ImmFilter {
public:
    static constexpr int mode_count = 6;

    /// For each axis: position, velocity, the acceleration from a hand or a body, and gravity.
    static constexpr int state_size = 4;

    ImmFilter(Vec2 position, double noise_px);

    /// Mixes the modes and predicts. Follow it with `correct` if there is a measurement.
    void advance(double seconds);

    /// The probability density of a measurement, per square pixel.
    double likelihood(Vec2 measurement, double noise_px) const;

    void correct(Vec2 measurement, double noise_px);

    Vec2 position() const;

    /// The predicted positions from now on.
    Path path() const;

private:
    /// Plain arrays, so that this header needs no Eigen.
    struct Estimate {
        double probability = 0;
        std::array<double, 2 * state_size> state{};  ///< All of x, then all of y.
        std::array<double, state_size * state_size> covariance{};

        Vec2 position() const { return {state[0], state[state_size]}; }
        double weighted_likelihood(Vec2 measurement, double noise_px) const;
    };

    Estimate mix_into(int mode, const std::array<double, mode_count>& stay_probabilities) const;

    std::array<Estimate, mode_count> estimates_;
};

}  // namespace followspot
