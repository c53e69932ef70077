#pragma once

#include <cstdint>
#include <vector>

#include "detect/model/graph.h"

namespace followspot {

/// Some channels of a buffer.
struct Region {
    int buffer = -1;
    int first = 0;
    int channels = 0;
};

/// One kernel.
struct Step {
    TensorId node = 0;  ///< For a Concat or a Slice the step is a copy.
    Region in, addend, out;
    std::vector<int> after;  ///< The earlier steps whose results it reads.
    int lane = 0;            ///< Steps of different lanes may run side by side.
};

struct Buffer {
    Shape shape;              ///< With its channels padded.
    std::int64_t offset = 0;  ///< In the arena, in elements.
};

/// A graph as kernels over one arena. A concat's parts are made in place and a slice is a view, wherever their
/// channels are aligned. Buffers share memory only if no order that `after` allows has both in use at once.
struct Plan {
    static constexpr int max_lanes = 8;

    std::vector<Buffer> buffers;
    std::vector<Region> tensors;  ///< By TensorId.
    std::vector<Step> steps;      ///< Step 0 fills the input.
    std::int64_t arena_elements = 0;
};

/// `outputs` stay whole until the end.
Plan make_plan(const Graph& graph, const std::vector<TensorId>& outputs);

}  // namespace followspot
