#pragma once

#include "core/time.h"
#include "world/appearance.h"

namespace followspot {

/// What one object has looked like of late: a running mean and spread of its appearances. A copyable value.
class Signature {
public:
    /// `elapsed` is the time that this view stands for. Views fade with the time constant `memory`.
    void learn(const Appearance& seen, Duration elapsed, Duration memory);

    /// The log-likelihood ratio of `seen` being this object against being another. Zero if either is unknown. It
    /// takes the features for independent, which they are not, so it ranks well but is overconfident.
    double likeness(const Appearance& seen) const;

    bool is_known() const;

    /// The mean, as if it were one view.
    Appearance typical() const;

private:
    struct Feature {
        float mean = 0, spread = 0;  ///< The spread is a variance.
        float variance = 0;          ///< The mean of that of the views.
        float weight = 0;            ///< Seconds of clear view.
    };

    std::array<Feature, std::tuple_size_v<decltype(Appearance::features)>> features_;
};

}  // namespace followspot
