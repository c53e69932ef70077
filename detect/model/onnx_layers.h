#pragma once

// ONNX operators on feature maps, as nodes of a Graph. Each throws for a form that it does not support.

#include "detect/model/graph.h"
#include "detect/model/onnx_file.h"

namespace followspot {

/// A file's 64-bit number as an int that the graph's own checks can judge without overflow.
int narrow(std::int64_t value);

TensorId add_conv(Graph& graph, const OnnxNode& node, TensorId input, const Array& weights,
                  const std::optional<Array>& bias);
TensorId add_conv_transpose(Graph& graph, const OnnxNode& node, TensorId input, const Array& weights,
                            const std::optional<Array>& bias);
TensorId add_pool(Graph& graph, const OnnxNode& node, TensorId input);

/// `wanted` holds four scales or, if it is of integers, four sides.
TensorId add_resize(Graph& graph, const OnnxNode& node, TensorId input, const Array& wanted);

/// input * gain + offset, each of which is one value or one for each channel.
TensorId add_affine(Graph& graph, TensorId input, const Array& gain, const Array& offset);

std::optional<Activation> activation_of(const OnnxNode& node);

}  // namespace followspot
