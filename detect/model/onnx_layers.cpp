#include "detect/model/onnx_layers.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "detect/model/onnx_evaluate.h"

namespace followspot {
namespace {

int same_on_both_axes(const Dims& pair) {
    if (pair.size() != 2 || pair[0] != pair[1]) fail("only square windows and equal strides are supported");
    return narrow(pair[0]);
}

Window window_of(const OnnxNode& node, const Dims& kernel) {
    const Dims pads = node.integers("pads", {0, 0, 0, 0});
    const std::string automatic = node.word("auto_pad", "NOTSET");
    if (pads.size() != 4 || (automatic != "NOTSET" && automatic != "VALID")) fail("only explicit padding is supported");
    return {same_on_both_axes(kernel), same_on_both_axes(node.integers("strides", {1, 1})),
            same_on_both_axes({pads[0], pads[1]}), same_on_both_axes({pads[2], pads[3]}),
            same_on_both_axes(node.integers("dilations", {1, 1}))};
}

std::vector<float> floats_of(const Array& array) {
    const auto representable = [](double value) { return std::abs(value) <= std::numeric_limits<float>::max(); };
    if (!std::ranges::all_of(array.values, representable))
        fail("its weights are not all numbers: the training diverged, or the file is damaged");
    return {array.values.begin(), array.values.end()};
}

TensorId add_weighted(Graph& graph, TensorId input, const Window& window, int groups, const Array& weights,
                      const std::optional<Array>& bias) {
    const int filters = narrow(weights.dims[0]);
    const TensorId id = graph.add(op::Conv{.window = window, .filters = filters, .groups = groups}, {input});
    if (graph.weight_count(graph.nodes[id]) != std::ssize(weights.values) ||
        (bias && std::ssize(bias->values) != filters))
        fail("its weights do not fit its input");
    auto& conv = std::get<op::Conv>(graph.nodes[id].operation);
    conv.weights = floats_of(weights);
    conv.bias = bias ? floats_of(*bias) : std::vector<float>(filters);
    return id;
}

Dims kernel_of(const Array& weights) {
    if (weights.rank() != 4) fail("only 2D convolutions are supported");
    return {weights.dims[2], weights.dims[3]};
}

}  // namespace

int narrow(std::int64_t value) {
    return static_cast<int>(std::clamp<std::int64_t>(value, -1, 1 << 20));
}

TensorId add_conv(Graph& graph, const OnnxNode& node, TensorId input, const Array& weights,
                  const std::optional<Array>& bias) {
    return add_weighted(graph, input, window_of(node, kernel_of(weights)), narrow(node.integer("group", 1)), weights,
                        bias);
}

TensorId add_conv_transpose(Graph& graph, const OnnxNode& node, TensorId input, const Array& weights,
                            const std::optional<Array>& bias) {
    // Where its windows do not overlap, it is a 1x1 convolution with a filter for each place in the window.
    const Window window = window_of(node, kernel_of(weights));
    if (window.size != window.stride || window.pad_before != 0 || window.pad_after != 0 || window.dilation != 1 ||
        node.integer("group", 1) != 1 || node.integer("output_padding", 0) != 0)
        fail_unsupported();
    const std::int64_t side = window.size, filters = weights.dims[1];
    const Array by_place = reshaped(transposed(weights, {2, 3, 1, 0}), {side * side * filters, weights.dims[0]});
    const TensorId places = add_weighted(graph, input, {}, 1, by_place,
                                         bias ? std::optional(broadcast(*bias, {side * side, filters})) : bias);

    const Shape in = graph.shape(input);
    const Dims order = transposed(counting({side, side, filters, in.height, in.width}), {2, 3, 0, 4, 1}).integers();
    return graph.add(
        op::Rearrange{{narrow(filters), in.height * window.size, in.width * window.size}, {order.begin(), order.end()}},
        {places});
}

TensorId add_pool(Graph& graph, const OnnxNode& node, TensorId input) {
    const Window window = window_of(node, node.integers("kernel_shape"));
    const bool average = node.type == "AveragePool", padded = window.pad_before + window.pad_after > 0;
    if (window.dilation != 1 || (node.integer("ceil_mode", 0) != 0 && window.stride > 1) ||
        (average && padded && node.integer("count_include_pad", 0) == 0))
        fail_unsupported();
    return graph.add(op::Pool{window, average}, {input});
}

TensorId add_resize(Graph& graph, const OnnxNode& node, TensorId input, const Array& wanted) {
    const Shape in = graph.shape(input);
    if (node.word("mode", "nearest") != "nearest" || wanted.values.size() != 4)
        fail("only nearest-neighbour upsampling is supported");
    const double down = wanted.values[2] / (wanted.integer ? in.height : 1),
                 across = wanted.values[3] / (wanted.integer ? in.width : 1);
    if (down != across || down != std::floor(down) || std::abs(down) > in.pixels() + 64)
        fail("only upsampling by a whole factor is supported");
    return graph.add(op::Upsample{static_cast<int>(down)}, {input});
}

TensorId add_affine(Graph& graph, TensorId input, const Array& gain, const Array& offset) {
    const int channels = graph.shape(input).channels;
    const auto per_channel = [&](const Array& values) {
        return reshaped(broadcast(values, {1, channels, 1, 1}), {channels});
    };
    return add_weighted(graph, input, {}, channels, per_channel(gain), per_channel(offset));
}

std::optional<Activation> activation_of(const OnnxNode& node) {
    using enum Activation::Kind;
    if (node.type == "Sigmoid") return Activation{sigmoid};
    if (node.type == "Relu") return Activation{leaky, 0};
    if (node.type == "LeakyRelu") return Activation{leaky, static_cast<float>(node.number("alpha", 0.01))};
    if (node.type == "HardSwish") return Activation{hard_swish};
    if (node.type == "Mish") return Activation{mish};
    return std::nullopt;
}

}  // namespace followspot
