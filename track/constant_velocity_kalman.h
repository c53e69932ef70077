#pragma once

#include <array>

namespace followspot {

/// A Kalman filter for one coordinate with a nearly constant rate of change. A copyable value.
/// Every noise is a standard deviation, in the coordinate's unit and seconds.
class ConstantVelocityKalman {
public:
    ConstantVelocityKalman() = default;
    ConstantVelocityKalman(double value, double measurement_noise, double initial_rate_sigma);

    /// The prediction step. The process noises are what one second adds to the value and to the rate.
    void advance(double seconds, double value_process_noise, double rate_process_noise);

    void correct(double measurement, double measurement_noise);

    double innovation_variance(double measurement_noise) const {
        return covariance_[0] + measurement_noise * measurement_noise;
    }

    double squared_mahalanobis(double measurement, double measurement_noise) const {
        return (measurement - value()) * (measurement - value()) / innovation_variance(measurement_noise);
    }

    double value() const { return state_[0]; }
    double rate() const { return state_[1]; }

private:
    std::array<double, 2> state_{};
    std::array<double, 4> covariance_{};
};

}  // namespace followspot
