#include "track/light_response.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace followspot {
namespace {

constexpr std::size_t remembered_changes = 60;
constexpr float weakest = 0.01F, strongest = 300;

float gain_of(const LinearRgb& strengths, const LinearRgb& thrown) {
    return std::inner_product(strengths.begin(), strengths.end(), thrown.begin(), 1.0F);
}

}  // namespace

LinearRgb LightResponse::gain(const LinearRgb& thrown) const {
    return {gain_of(strengths_[0], thrown), gain_of(strengths_[1], thrown), gain_of(strengths_[2], thrown)};
}

LinearRgb LightResponse::error(const LinearRgb& thrown) const {
    // How much of the beam a garment catches depends on how it faces the projector.
    constexpr float facing_error = 0.1F;
    // A colour that has never been seen to change could be this strong.
    constexpr float untried_strength = 3;
    LinearRgb untried{}, errors = gain(thrown);
    std::ranges::transform(experience_, untried.begin(), [](float seen) { return untried_strength * std::exp(-seen); });
    const float ignorance = std::log(gain_of(untried, thrown));
    for (float& error : errors) error = facing_error * std::log(error) + ignorance;
    return errors;
}

void LightResponse::add(const Patch& before, const Patch& after) {
    // Below this the sensor's noise and its black level outweigh the light.
    constexpr float dark = 0.002F;
    Change change{before.thrown, after.thrown};
    for (int channel = 0; channel < 3; ++channel) {
        change.log_ratio[channel] = std::log((after.seen[channel] + dark) / (before.seen[channel] + dark));
        experience_[channel] += std::abs(after.thrown[channel] - before.thrown[channel]);
    }
    if (changes_.size() == remembered_changes) changes_.pop_front();
    changes_.push_back(change);
    settled_ = false;
}

/// Absolute errors, since a patch may have been in somebody's shadow. A slight pull decides what they leave open.
float LightResponse::cost(int channel, const LinearRgb& strengths) const {
    constexpr float pull = 0.01F, smoothing = 0.05F;
    float sum = 0;
    for (int i = 0; i < 3; ++i) sum += pull * std::abs(std::log(strengths[i] / first_guess[channel][i]));
    for (const Change& change : changes_) {
        const float error =
            std::log(gain_of(strengths, change.after) / gain_of(strengths, change.before)) - change.log_ratio[channel];
        sum += std::sqrt(error * error + smoothing * smoothing);
    }
    return sum;
}

void LightResponse::refine() {
    if (settled_) return;
    settled_ = true;
    for (int channel = 0; channel < 3; ++channel) {
        LinearRgb& strengths = strengths_[channel];
        float least = cost(channel, strengths);
        for (float& strength : strengths) {
            for (const float factor : {2.0F, 0.5F, 1.1F, 1 / 1.1F}) {
                const float before = strength;
                strength = std::clamp(before * factor, weakest, strongest);
                if (const float tried = cost(channel, strengths); tried < least) {
                    least = tried;
                    settled_ = false;
                    break;
                }
                strength = before;
            }
        }
    }
}

}  // namespace followspot
