#include "track/constant_velocity_kalman.h"

#include "track/kalman.h"

namespace followspot {
namespace {

using EstimateView = kalman::EstimateView<2, 1>;

}  // namespace

ConstantVelocityKalman::ConstantVelocityKalman(double value, double measurement_noise, double initial_rate_sigma)
    : state_{value, 0},
      covariance_{measurement_noise * measurement_noise, 0, 0, initial_rate_sigma * initial_rate_sigma} {}

void ConstantVelocityKalman::advance(double seconds, double value_process_noise, double rate_process_noise) {
    const double t = seconds;
    const double value_variance = value_process_noise * value_process_noise * t;
    const double rate_variance = rate_process_noise * rate_process_noise * t;
    const Eigen::Matrix2d transition{{1, t}, {0, 1}};
    const Eigen::Matrix2d process_noise{{value_variance + rate_variance * t * t / 3, rate_variance * t / 2},
                                        {rate_variance * t / 2, rate_variance}};
    EstimateView(state_.data(), covariance_.data()).predict(transition, process_noise);
}

void ConstantVelocityKalman::correct(double measurement, double measurement_noise) {
    EstimateView(state_.data(), covariance_.data())
        .correct(Eigen::Matrix<double, 1, 1>(measurement), measurement_noise * measurement_noise);
}

}  // namespace followspot
