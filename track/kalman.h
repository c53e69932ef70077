#pragma once

// The two steps of a linear Kalman filter that measures the first element of its state. Each column of the state is an
// axis, and the axes share one covariance. This includes Eigen, so include it only from a .cpp file.

#include <Eigen/Core>

namespace followspot::kalman {

template <int Size>
using Matrix = Eigen::Matrix<double, Size, Size>;

template <int Size, int Axes>
using State = Eigen::Matrix<double, Size, Axes>;

/// A view of an estimate that its filter stores in plain arrays, column by column.
template <int Size, int Axes>
struct EstimateView {
    Eigen::Map<State<Size, Axes>> state;
    Eigen::Map<Matrix<Size>> covariance;

    EstimateView(double* state_data, double* covariance_data) : state(state_data), covariance(covariance_data) {}

    void predict(const Matrix<Size>& transition, const Matrix<Size>& process_noise) {
        state = transition * state;
        const Matrix<Size> predicted = transition * covariance * transition.transpose() + process_noise;
        // Rounding makes it slightly asymmetric, which would build up over a long track.
        covariance = (predicted + predicted.transpose()) / 2;
    }

    void correct(const Eigen::Matrix<double, 1, Axes>& measurement, double measurement_variance) {
        const Eigen::Matrix<double, Size, 1> cross_covariance = covariance.col(0);
        const Eigen::Matrix<double, Size, 1> gain = cross_covariance / (covariance(0, 0) + measurement_variance);
        const Eigen::Matrix<double, 1, Axes> innovation = measurement - state.row(0);
        state.noalias() += gain * innovation;
        covariance.noalias() -= gain * cross_covariance.transpose();
    }
};

}  // namespace followspot::kalman
