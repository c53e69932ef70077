#include "track/imm_filter.h"

#include <algorithm>
#include <numbers>

namespace followspot {
namespace {

using Matrix = ImmFilter::Matrix;
using State = ImmFilter::State;
constexpr int order = ImmFilter::order;

struct Mode {
    bool flies;          ///< Gravity acts.
    double drag;         ///< The share of its velocity that it loses in a second.
    double fade;         ///< The same for its acceleration.
    double kicks;        ///< The spread of velocity that a second adds.
    double jerks;        ///< The same for acceleration.
    double lasts_s;      ///< How long it goes on, on average.
    double popularity;   ///< How often another mode gives way to it.
    double at_birth;     ///< How likely a new object is to be in it.
    double birth_speed;  ///< And the spread of its velocity then.
};

// The numbers come from a search on recorded juggling, table tennis, throws, dance and hand-held motion; see
// docs/performance.md.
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
constexpr double birth_gravity = 3600;
constexpr double gravity_drift = 170;
constexpr double birth_jerking_s = 0.067;

/// Past this, a step is so long that the motion before it says nothing more.
constexpr double longest_step_s = 0.5;

Matrix transition(const Mode& mode, double seconds) {
    // The Pade form of exp(-rate * seconds), and of its mean over the step.
    const auto mean_left = [&](double rate) {
        return 1 / (1 + rate * seconds / 2 + rate * seconds * rate * seconds / 12);
    };
    const auto left = [&](double rate) { return 1 / (1 + rate * seconds * (1 + rate * seconds / 2)); };
    const double coasting = seconds * mean_left(mode.drag), falling = mode.flies ? coasting : 0;
    return {{{1, coasting, coasting * seconds / 2 * mean_left(mode.fade * 2 / 3), falling * seconds / 2},
             {0, left(mode.drag), coasting * mean_left(mode.fade), falling},
             {0, 0, left(mode.fade), 0},
             {0, 0, 0, 1}}};
}

State moved(const Matrix& step, const State& state) {
    State result{};
    for (int row = 0; row < order; ++row) {
        for (int k = row; k < order; ++k) result[row] = result[row] + state[k] * step[row][k];
    }
    return result;
}

Matrix spread(const Matrix& step, const Matrix& covariance, const Mode& mode, double seconds) {
    Matrix half{}, result{};
    for (int row = 0; row < order; ++row) {
        for (int column = 0; column < order; ++column) {
            for (int k = row; k < order; ++k) half[row][column] += step[row][k] * covariance[k][column];
        }
    }
    const double t = seconds, kicks = mode.kicks * mode.kicks * t, jerks = mode.jerks * mode.jerks * t;
    const Matrix noise{
        {{t * t * (kicks / 3 + jerks * t * t / 20), t * (kicks / 2 + jerks * t * t / 8), jerks * t * t / 6, 0},
         {0, kicks + jerks * t * t / 3, jerks * t / 2, 0},
         {0, 0, jerks, 0},
         {0, 0, 0, gravity_drift * gravity_drift * t}}};
    for (int row = 0; row < order; ++row) {
        for (int column = row; column < order; ++column) {
            double sum = noise[row][column];
            for (int k = column; k < order; ++k) sum += half[row][k] * step[column][k];
            result[row][column] = result[column][row] = sum;
        }
    }
    return result;
}

double total_of(double Mode::* field) {
    double total = 0;
    for (const Mode& mode : modes) total += mode.*field;
    return total;
}

}  // namespace

ImmFilter::ImmFilter(Vec2 position, double noise_px) {
    for (int i = 0; i < mode_count; ++i) {
        const Mode& mode = modes[i];
        Estimate& estimate = estimates_[i] = {mode.at_birth / total_of(&Mode::at_birth), {position}};
        estimate.covariance[0][0] = noise_px * noise_px;
        estimate.covariance[1][1] = mode.birth_speed * mode.birth_speed;
        estimate.covariance[2][2] = mode.jerks * mode.jerks * birth_jerking_s;
        estimate.covariance[3][3] = birth_gravity * birth_gravity;
    }
}

ImmFilter::Estimate ImmFilter::mixed_for(int mode, const std::array<double, mode_count>& staying) const {
    const double popularity = total_of(&Mode::popularity);
    std::array<double, mode_count> shares{};
    Estimate mixed;
    for (int from = 0; from < mode_count; ++from) {
        const double chance =
            from == mode ? staying[from]
                         : (1 - staying[from]) * modes[mode].popularity / (popularity - modes[from].popularity);
        mixed.weight += shares[from] = chance * estimates_[from].weight + 1e-30;
    }
    for (int from = 0; from < mode_count; ++from) {
        shares[from] /= mixed.weight;
        for (int i = 0; i < order; ++i) mixed.state[i] = mixed.state[i] + estimates_[from].state[i] * shares[from];
    }
    for (int from = 0; from < mode_count; ++from) {
        const Estimate& source = estimates_[from];
        for (int row = 0; row < order; ++row) {
            for (int column = 0; column < order; ++column) {
                const Vec2 a = source.state[row] - mixed.state[row], b = source.state[column] - mixed.state[column];
                mixed.covariance[row][column] +=
                    shares[from] * (source.covariance[row][column] + (a.x * b.x + a.y * b.y) / 2);
            }
        }
    }
    return mixed;
}

void ImmFilter::advance(double seconds) {
    seconds = std::clamp(seconds, 0.0, longest_step_s);
    std::array<double, mode_count> staying{};
    std::ranges::transform(modes, staying.begin(), [&](const Mode& mode) { return std::exp(-seconds / mode.lasts_s); });
    std::array<Estimate, mode_count> next;
    for (int i = 0; i < mode_count; ++i) {
        const Estimate mixed = mixed_for(i, staying);
        const Matrix step = transition(modes[i], seconds);
        next[i] = {mixed.weight, moved(step, mixed.state), spread(step, mixed.covariance, modes[i], seconds)};
    }
    estimates_ = next;
}

double ImmFilter::Estimate::density(Vec2 sample, double noise_px) const {
    // Student's t: with a Gaussian's thin tails one stray sample would rule a mode out for good.
    constexpr double freedom = 14;
    const double variance = covariance[0][0] + noise_px * noise_px;
    const Vec2 error = sample - state[0];
    const double base = 1 / (1 + (error.x * error.x + error.y * error.y) / (freedom * variance)), squared = base * base,
                 fourth = squared * squared;
    return weight * fourth * fourth / (2 * std::numbers::pi * variance);
}

double ImmFilter::density(Vec2 sample, double noise_px) const {
    double sum = 0;
    for (const Estimate& estimate : estimates_) sum += estimate.density(sample, noise_px);
    return sum;
}

void ImmFilter::correct(Vec2 sample, double noise_px) {
    const double total = density(sample, noise_px);
    if (!(total > 0)) {
        *this = ImmFilter(sample, noise_px);
        return;
    }
    for (Estimate& estimate : estimates_) {
        estimate.weight = estimate.density(sample, noise_px) / total;
        const std::array<double, order> first = estimate.covariance[0];
        const Vec2 error = sample - estimate.state[0];
        for (int row = 0; row < order; ++row) {
            const double gain = first[row] / (first[0] + noise_px * noise_px);
            estimate.state[row] = estimate.state[row] + error * gain;
            for (int column = 0; column < order; ++column) estimate.covariance[row][column] -= gain * first[column];
        }
    }
}

Vec2 ImmFilter::position() const {
    Vec2 mean;
    for (const Estimate& estimate : estimates_) mean = mean + estimate.state[0] * estimate.weight;
    return mean;
}

Path ImmFilter::path() const {
    Path result;
    for (int i = 0; i < mode_count; ++i) {
        const Matrix step = transition(modes[i], to_seconds(Path::step));
        State state = estimates_[i].state;
        for (Vec2& point : result.points) {
            point = point + state[0] * estimates_[i].weight;
            state = moved(step, state);
        }
    }
    return result;
}

}  // namespace followspot
