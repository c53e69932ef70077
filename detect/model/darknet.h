#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "detect/model/model.h"

namespace followspot {

/// A Darknet network whose shapes are known and whose weights have not been read.
class DarknetNetwork {
public:
    /// `size` replaces the cfg's width and height unless it is zero. Throws, naming the line.
    DarknetNetwork(std::string_view cfg, int size);

    /// Throws unless a weights file of this length can belong to the cfg.
    void check_weights_size(std::uintmax_t bytes) const;

    /// A weights file of repeatable random values that keep every layer's output at a trained network's scale.
    std::string seeded_weights() const;

    Model with_weights(std::string_view weights) &&;

    /// How many numbers the weights file holds.
    std::int64_t value_count() const;

    struct WeightedLayer {
        TensorId tensor = 0;
        bool batch_normalised = false;
    };

private:
    Model model_;
    std::vector<WeightedLayer> weighted_;
};

}  // namespace followspot
