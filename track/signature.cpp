#include "track/signature.h"

#include <algorithm>
#include <cmath>

namespace followspot {
namespace {

/// Standard deviations of one feature: between two views of one person, and between two people.
struct Scatter {
    float within, between;
};

constexpr Scatter brightness{0.25F, 1.5F}, colour{0.08F, 0.3F};

/// The usual scatter counts for as much as this long a view of the object's own.
constexpr float prior_weight_s = 1;

Scatter scatter_of(std::size_t feature) {
    return feature % Appearance::features_per_band == 0 ? brightness : colour;
}

/// Student's t with three degrees of freedom, but for a constant factor: an arm or a shadow may spoil any one band.
double density(double squared_error, double variance) {
    const double base = 1 + squared_error / (3 * variance);
    return 1 / (base * base * std::sqrt(variance));
}

}  // namespace

void Signature::learn(const Appearance& seen, Duration elapsed, Duration memory) {
    const auto kept = static_cast<float>(std::exp(-ratio(elapsed, memory)));
    for (std::size_t i = 0; i < features_.size(); ++i) {
        const auto [value, variance] = seen.features[i];
        Feature& own = features_[i];
        const float usual = scatter_of(i).within * scatter_of(i).within;
        const float weight = static_cast<float>(to_seconds(elapsed)) * usual / (usual + variance);
        if (!(weight > 0)) continue;
        own.weight = own.weight * kept + weight;
        const float share = weight / own.weight, error = value - own.mean;
        own.mean += share * error;
        own.spread = (1 - share) * (own.spread + share * error * error);
        own.variance += share * (variance - own.variance);
    }
}

double Signature::likeness(const Appearance& seen) const {
    double odds = 1;
    for (std::size_t i = 0; i < features_.size(); ++i) {
        const auto [value, variance] = seen.features[i];
        const Feature& own = features_[i];
        if (own.weight == 0 || variance == Appearance::unknown) continue;
        const auto [within, between] = scatter_of(i);
        const double spread = std::lerp(within * within, std::max(own.spread, within * within),
                                        own.weight / (own.weight + prior_weight_s));
        const double same = spread + variance + own.variance, squared_error = (value - own.mean) * (value - own.mean);
        odds *= density(squared_error, same) / density(squared_error, same + between * between);
    }
    return std::log(odds);
}

bool Signature::is_known() const {
    return std::ranges::any_of(features_, [](const Feature& feature) { return feature.weight > 0; });
}

Appearance Signature::typical() const {
    Appearance result;
    for (std::size_t i = 0; i < features_.size(); ++i) {
        if (features_[i].weight > 0) result.features[i] = {features_[i].mean, features_[i].variance};
    }
    return result;
}

}  // namespace followspot
