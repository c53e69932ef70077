#pragma once

#include "detect/model/model.h"

namespace followspot::test {

/// A small network of every kind of node, with odd sizes and channel counts, and a head of two classes.
Model random_model(unsigned seed);

/// A convolution with repeatable random weights.
TensorId add_random_conv(Graph& graph, std::vector<TensorId> inputs, op::Conv conv);

/// What a graph computes, worked out with plain loops from its definition: each tensor, channel by channel.
std::vector<std::vector<float>> evaluate_plainly(const Graph& graph, std::vector<float> input);

}  // namespace followspot::test
