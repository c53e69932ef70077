#include "track/measurement_noise.h"

#include <algorithm>

namespace followspot {
namespace {

constexpr double least_noise_px = 0.15;
constexpr int noise_samples = 16;

}  // namespace

/// Smooth motion lies on the parabola through the last three measurements, and noise does not.
void MeasurementNoise::learn(Vec2 measured) {
    // A bounce is no sign of noise.
    constexpr double fastest_growth = 9;
    Vec2 miss = measured;
    double gain = 1;
    for (int i = 0; i < 3; ++i) {
        const double own = ages_s_[i], one = ages_s_[(i + 1) % 3], other = ages_s_[(i + 2) % 3];
        const double weight = one * other / ((one - own) * (other - own));
        miss = miss - recent_[i] * weight;
        gain += weight * weight;
    }
    const double sample = (miss.x * miss.x + miss.y * miss.y) / (2 * gain);
    variance_px2_ += (std::min(sample, fastest_growth * variance_px2_) - variance_px2_) / (count_ - 1);
    variance_px2_ = std::max(variance_px2_, least_noise_px * least_noise_px);
}

void MeasurementNoise::add(Vec2 measured, double seconds) {
    for (double& age : ages_s_) age += seconds;
    if (count_ >= std::ssize(recent_)) learn(measured);
    recent_ = {measured, recent_[0], recent_[1]};
    ages_s_ = {0, ages_s_[0], ages_s_[1]};
    count_ = std::min(count_ + 1, noise_samples);
}

}  // namespace followspot
