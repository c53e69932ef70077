#include "track/imm_filter.h"

#include <algorithm>
#include <numbers>

#include "track/kalman.h"

namespace followspot {
namespace {

using Matrix = kalman::Matrix<ImmFilter::state_size>;
using State = kalman::State<ImmFilter::state_size, 2>;
using EstimateView = kalman::EstimateView<ImmFilter::state_size, 2>;

/// A motion model. Each process noise is the standard deviation that one second adds.
struct Mode {
    bool has_gravity;
    double velocity_decay_per_s;
    double acceleration_decay_per_s;
    double velocity_noise;
    double acceleration_noise;
    double mean_duration_s;
    double entry_weight;    ///< The relative probability that another mode switches to this one.
    double initial_weight;  ///< The relative probability that a new object is in this mode.
    double initial_velocity_sigma;
};

// Tuned by a search on recorded juggling, table tennis, throws, dance and hand-held motion; see docs/performance.md.
// clang-format off
constexpr std::array<Mode, ImmFilter::mode_count> modes{{
    {false, 18, 32, 2, 11, 3, 0.27, 0.29, 23},  // At rest.
    {false, 1.7, 4.2, 11, 1400, 2.8, 0.83, 1, 300},  // Drifting.
    {false, 1.6, 9.7, 33, 14000, 0.8, 0.71, 0.56, 1400},  // Swinging.
    {false, 0.68, 6.8, 170, 49000, 0.21, 0.66, 0.18, 950},  // Caught or thrown.
    {true, 0.13, 26, 21, 290, 0.76, 1.5, 3.4, 1400},  // In flight.
    {true, 0.84, 14, 4900, 1100, 0.014, 0.64, 0.088, 1700},  // Bouncing.
}};
// clang-format on
constexpr double initial_gravity_sigma = 3600;
constexpr double gravity_noise = 170;
/// A new object's acceleration is as uncertain as this much time of process noise makes it.
constexpr double initial_acceleration_s = 0.067;

/// Longer steps are clamped: by then the earlier motion predicts nothing.
constexpr double max_step_s = 0.5;

Matrix transition_matrix(const Mode& mode, double seconds) {
    // Pade approximants of exp(-rate * seconds), and of its mean over the step.
    const auto decay = [&](double rate) { return 1 / (1 + rate * seconds * (1 + rate * seconds / 2)); };
    const auto mean_decay = [&](double rate) {
        return 1 / (1 + rate * seconds / 2 + rate * seconds * rate * seconds / 12);
    };
    const double drag = mode.velocity_decay_per_s, fade = mode.acceleration_decay_per_s;
    const double coasting_s = seconds * mean_decay(drag), falling_s = mode.has_gravity ? coasting_s : 0;
    return Matrix{{1, coasting_s, coasting_s * seconds / 2 * mean_decay(fade * 2 / 3), falling_s * seconds / 2},
                  {0, decay(drag), coasting_s * mean_decay(fade), falling_s},
                  {0, 0, decay(fade), 0},
                  {0, 0, 0, 1}};
}

/// White noise on velocity, acceleration and gravity, integrated over a step of `t` seconds.
Matrix process_noise(const Mode& mode, double t) {
    const double v = mode.velocity_noise * mode.velocity_noise * t;
    const double a = mode.acceleration_noise * mode.acceleration_noise * t;
    const double position_velocity = t * (v / 2 + a * t * t / 8);
    return Matrix{{t * t * (v / 3 + a * t * t / 20), position_velocity, a * t * t / 6, 0},
                  {position_velocity, v + a * t * t / 3, a * t / 2, 0},
                  {a * t * t / 6, a * t / 2, a, 0},
                  {0, 0, 0, gravity_noise * gravity_noise * t}};
}

constexpr double sum_over_modes(double Mode::* field) {
    double sum = 0;
    for (const Mode& mode : modes) sum += mode.*field;
    return sum;
}

/// An element of the Markov matrix of the modes.
double switch_probability(int from, int to, double stay_probability) {
    constexpr double total_weight = sum_over_modes(&Mode::entry_weight);
    if (from == to) return stay_probability;
    return (1 - stay_probability) * modes[to].entry_weight / (total_weight - modes[from].entry_weight);
}

}  // namespace

ImmFilter::ImmFilter(Vec2 position, double noise_px) {
    for (int i = 0; i < mode_count; ++i) {
        const Mode& mode = modes[i];
        estimates_[i].probability = mode.initial_weight / sum_over_modes(&Mode::initial_weight);
        EstimateView estimate(estimates_[i].state.data(), estimates_[i].covariance.data());
        estimate.state.row(0) = Eigen::RowVector2d(position.x, position.y);
        estimate.covariance.diagonal() =
            Eigen::Vector4d(noise_px * noise_px, mode.initial_velocity_sigma * mode.initial_velocity_sigma,
                            mode.acceleration_noise * mode.acceleration_noise * initial_acceleration_s,
                            initial_gravity_sigma * initial_gravity_sigma);
    }
}

ImmFilter::Estimate ImmFilter::mix_into(int mode, const std::array<double, mode_count>& stay_probabilities) const {
    constexpr double min_weight = 1e-30;  // Keeps the sum above zero.
    std::array<double, mode_count> weights{};
    Estimate mixed;
    for (int from = 0; from < mode_count; ++from) {
        weights[from] =
            switch_probability(from, mode, stay_probabilities[from]) * estimates_[from].probability + min_weight;
        mixed.probability += weights[from];
    }
    State mean = State::Zero();
    for (int from = 0; from < mode_count; ++from) {
        weights[from] /= mixed.probability;
        mean += weights[from] * State::Map(estimates_[from].state.data());
    }
    Matrix covariance = Matrix::Zero();
    for (int from = 0; from < mode_count; ++from) {
        const Estimate& source = estimates_[from];
        // The axes share a covariance, so the spread of the means is averaged over the two.
        const State offset = State::Map(source.state.data()) - mean;
        covariance +=
            weights[from] * (Matrix::Map(source.covariance.data()) + offset.lazyProduct(offset.transpose()) / 2);
    }
    State::Map(mixed.state.data()) = mean;
    Matrix::Map(mixed.covariance.data()) = covariance;
    return mixed;
}

void ImmFilter::advance(double seconds) {
    seconds = std::clamp(seconds, 0.0, max_step_s);
    std::array<double, mode_count> stay_probabilities{};
    std::ranges::transform(modes, stay_probabilities.begin(),
                           [&](const Mode& mode) { return std::exp(-seconds / mode.mean_duration_s); });
    std::array<Estimate, mode_count> next;
    for (int i = 0; i < mode_count; ++i) {
        next[i] = mix_into(i, stay_probabilities);
        EstimateView(next[i].state.data(), next[i].covariance.data())
            .predict(transition_matrix(modes[i], seconds), process_noise(modes[i], seconds));
    }
    estimates_ = next;
}

double ImmFilter::Estimate::weighted_likelihood(Vec2 measurement, double noise_px) const {
    // Student's t: with a Gaussian's thin tails, one outlier would rule a mode out for good.
    constexpr double degrees_of_freedom = 14;
    const double variance = covariance[0] + noise_px * noise_px;
    const Vec2 innovation = measurement - position();
    const double base =
        1 / (1 + (innovation.x * innovation.x + innovation.y * innovation.y) / (degrees_of_freedom * variance));
    // The exponent is degrees_of_freedom / 2 + 1. Squaring is much faster than std::pow.
    const double squared = base * base, fourth = squared * squared;
    return probability * fourth * fourth / (2 * std::numbers::pi * variance);
}

double ImmFilter::likelihood(Vec2 measurement, double noise_px) const {
    double sum = 0;
    for (const Estimate& estimate : estimates_) sum += estimate.weighted_likelihood(measurement, noise_px);
    return sum;
}

void ImmFilter::correct(Vec2 measurement, double noise_px) {
    const double total = likelihood(measurement, noise_px);
    if (!(total > 0)) {
        *this = ImmFilter(measurement, noise_px);
        return;
    }
    for (Estimate& estimate : estimates_) {
        estimate.probability = estimate.weighted_likelihood(measurement, noise_px) / total;
        EstimateView(estimate.state.data(), estimate.covariance.data())
            .correct({measurement.x, measurement.y}, noise_px * noise_px);
    }
}

Vec2 ImmFilter::position() const {
    Vec2 mean;
    for (const Estimate& estimate : estimates_) mean = mean + estimate.position() * estimate.probability;
    return mean;
}

Path ImmFilter::path() const {
    Path result;
    for (int i = 0; i < mode_count; ++i) {
        const Matrix transition = transition_matrix(modes[i], to_seconds(Path::step));
        State state = State::Map(estimates_[i].state.data());
        for (Vec2& point : result.points) {
            point = point + Vec2{state(0, 0), state(0, 1)} * estimates_[i].probability;
            state = transition * state;
        }
    }
    return result;
}

}  // namespace followspot
