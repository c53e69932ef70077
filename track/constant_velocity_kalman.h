#pragma once

namespace followspot {

/// A Kalman filter for one coordinate that changes at a nearly constant rate, as a walker's does.
class ConstantVelocityKalman {
public:
    ConstantVelocityKalman(double value, double noise, double rate_spread)
        : value_(value), value_variance_(noise * noise), rate_variance_(rate_spread * rate_spread) {}

    /// `wander` and `kicks` are the spreads of value and of rate that a second adds.
    void advance(double seconds, double wander, double kicks) {
        const double added = kicks * kicks * seconds;
        value_ += rate_ * seconds;
        value_variance_ += seconds * (2 * covariance_ + seconds * (rate_variance_ + added / 3) + wander * wander);
        covariance_ += seconds * (rate_variance_ + added / 2);
        rate_variance_ += added;
    }

    void correct(double sample, double noise) {
        const double total = variance(noise), error = sample - value_;
        value_ += error * value_variance_ / total;
        rate_ += error * covariance_ / total;
        rate_variance_ -= covariance_ * covariance_ / total;
        covariance_ *= 1 - value_variance_ / total;
        value_variance_ *= 1 - value_variance_ / total;
    }

    /// Of the next sample.
    double variance(double noise) const { return value_variance_ + noise * noise; }

    /// The square of a sample's distance, in standard deviations.
    double surprise(double sample, double noise) const {
        return (sample - value_) * (sample - value_) / variance(noise);
    }

    double value() const { return value_; }
    double rate() const { return rate_; }

private:
    double value_;
    double rate_ = 0;
    double value_variance_;
    double covariance_ = 0;
    double rate_variance_;
};

}  // namespace followspot
