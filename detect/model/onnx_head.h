#pragma once

#include <map>

#include "detect/model/array.h"
#include "detect/model/model.h"

namespace followspot {

/// What a file's own decoding makes of made-up values in the network's last feature maps.
struct HeadProbe {
    std::map<TensorId, Array> inputs;
    std::vector<const Array*> results;  ///< Everything computed from them, in order.
    std::vector<double> bin_values;     ///< The weights with which it averages distances; empty if it has none.
    int keypoint_values = 0;            ///< From the metadata; zero if it does not say.
};

/// Tries each known layout of a YOLO head, and keeps the one with which our decoding gives the same numbers as the
/// file's. Fills in the model's format, levels, family and pre-processing. False if none does.
bool identify_head(const HeadProbe& probe, Model& model);

}  // namespace followspot
