#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "detect/model/activation.h"

namespace followspot {

/// A tensor is named by the index of the node that makes it.
using TensorId = int;

/// Every tensor is one image's feature map. Flat indices run channel by channel, then row by row.
struct Shape {
    int channels = 0;
    int height = 0;
    int width = 0;

    std::int64_t pixels() const { return std::int64_t{height} * width; }
    std::int64_t elements() const { return pixels() * channels; }
    bool operator==(const Shape&) const = default;
};

/// A square sliding window. `pad_before` is above and to the left.
struct Window {
    int size = 1;
    int stride = 1;
    int pad_before = 0;
    int pad_after = 0;
    int dilation = 1;
};

namespace op {

struct Input {
    Shape shape;
};

/// A second input, if there is one, is added after the activation.
struct Conv {
    Window window;
    int filters = 0;
    int groups = 1;
    Activation activation;
    std::vector<float> weights;  ///< [filter][channel of its group][row][column]
    std::vector<float> bias;
};

struct Pool {
    Window window;
    bool average = false;  ///< Padding counts as zeros in an average, and not at all in a maximum.
};

/// The sum of one or two inputs, then an activation.
struct Sum {
    Activation activation;
};

/// To the nearest neighbour.
struct Upsample {
    int factor = 2;
};

/// Along the channels.
struct Concat {};

struct Slice {
    int first = 0;
    int count = 0;
};

/// Any fixed reordering: space to depth, depth to space, a channel shuffle.
struct Rearrange {
    Shape shape;
    std::vector<std::int32_t> source;  ///< For each flat index of the output, one of the input.
};

/// Self-attention within each of `areas` equal runs of the pixels, taken row by row. For each head in turn the input
/// holds its queries, keys and values.
struct Attention {
    int heads = 1;
    int key_size = 0;
    int value_size = 0;
    float scale = 1;
    int areas = 1;
};

}  // namespace op

using Operation = std::variant<op::Input, op::Conv, op::Pool, op::Sum, op::Upsample, op::Concat, op::Slice,
                               op::Rearrange, op::Attention>;

struct Node {
    Operation operation;
    std::vector<TensorId> inputs;
    Shape shape;
};

/// The one form that every model is imported into and both back ends run. Node 0 is the input, and a node reads
/// only earlier ones.
struct Graph {
    std::vector<Node> nodes;

    /// Appends a node and works out its shape. Throws if it does not fit its inputs or passes a size limit, so a
    /// caller can add a convolution first and allocate its weights afterwards.
    TensorId add(Operation operation, std::vector<TensorId> inputs);

    const Shape& shape(TensorId tensor) const { return nodes.at(tensor).shape; }
    std::int64_t weight_count(const Node& conv) const;
};

/// Throws unless a tensor of this shape is within the limits.
void check_size(const Shape& shape);

/// Folds activations and residual sums into convolutions, rejoins slices, and drops what `outputs` do not need.
/// Renumbers `outputs`.
void simplify(Graph& graph, const std::vector<TensorId*>& outputs);

}  // namespace followspot
