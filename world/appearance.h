#pragma once

#include <array>
#include <limits>

namespace followspot {

/// How an object looks without our own light, in bands from the top of its box to the bottom. Each band has three
/// features: the logarithms of its brightness, of red over green, and of blue over green.
struct Appearance {
    static constexpr int bands = 6, features_per_band = 3;
    static constexpr float unknown = std::numeric_limits<float>::infinity();

    struct Feature {
        float value = 0;
        /// What our light or a poor view adds to the usual error. Unknown where the band is hidden, and for the colours
        /// of a mono camera.
        float variance = unknown;
    };

    std::array<Feature, std::size_t{bands} * features_per_band> features;
};

}  // namespace followspot
