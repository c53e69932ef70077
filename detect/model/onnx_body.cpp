#include "detect/model/onnx_body.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "detect/model/onnx_evaluate.h"
#include "detect/model/onnx_layers.h"

namespace followspot {
namespace {

constexpr std::int64_t max_held_values = 1 << 27, max_handled_values = 1 << 30;

Dims dims_from(const Shape& shape) {
    return {1, shape.channels, shape.height, shape.width};
}

/// The flat indices, as [areas, heads, count, pixels of an area], of `count` channels from `first` in each head's
/// share of a map.
Array head_channels(const Shape& shape, std::int64_t areas, std::int64_t heads, std::int64_t first,
                    std::int64_t count) {
    const Array by_head =
        reshaped(counting(dims_from(shape)), {heads, shape.channels / heads, areas, shape.pixels() / areas});
    return transposed(sliced(by_head, 1, first, first + count), {2, 0, 1, 3});
}

Array last_two_swapped(const Array& array) {
    return transposed(array, {0, 1, 3, 2});
}

}  // namespace

OnnxBody::OnnxBody(const OnnxFile& file, Shape input, Graph& graph) : file_(file), graph_(graph) {
    values_[file.input] = graph.add(op::Input{input}, {});
    for (const OnnxNode& node : file.nodes) {
        for (const std::string& name : node.inputs) ++readers_[name];
    }
    for (const std::string& name : file.outputs) ++readers_[name];
}

bool OnnxBody::depends_on_image(const std::string& name) const {
    return values_.contains(name) && find<Array>(name) == nullptr;
}

bool OnnxBody::is_constant(const OnnxNode& node) const {
    return std::ranges::all_of(node.inputs, [&](const std::string& name) {
        return name.empty() || (depends_on_image(name) ? node.type == "Shape"
                                                       : values_.contains(name) || file_.constants.contains(name));
    });
}

std::optional<Array> OnnxBody::constant(const std::string& name) const {
    if (const auto* array = find<Array>(name)) return *array;
    const auto stored = file_.constants.find(name);
    return stored == file_.constants.end() ? std::nullopt : std::optional(stored->second.array());
}

Array OnnxBody::constant(const OnnxNode& node, std::size_t input) const {
    std::optional<Array> value = node.has_input(input) ? constant(node.inputs[input]) : std::nullopt;
    if (!value) fail_unsupported();
    return std::move(*value);
}

TensorId OnnxBody::tensor(const std::string& name) {
    if (const auto* id = find<TensorId>(name)) return *id;
    const auto* moved = find<View>(name);
    if (moved == nullptr || moved->scale != 1 || moved->index.rank() != 4 || moved->index.dims[0] != 1)
        fail_unsupported();
    const Dims& dims = moved->index.dims;
    const Shape shape{narrow(dims[1]), narrow(dims[2]), narrow(dims[3])}, whole = graph_.shape(moved->tensor);
    check_size(shape);
    const Dims source = moved->index.integers();
    const bool in_order = std::ranges::adjacent_find(source, [](auto a, auto b) { return b != a + 1; }) == source.end();

    TensorId id = moved->tensor;
    if (!in_order || shape.height != whole.height || shape.width != whole.width || source[0] % whole.pixels() != 0) {
        id = graph_.add(op::Rearrange{shape, {source.begin(), source.end()}}, {id});
    } else if (shape != whole) {
        id = graph_.add(op::Slice{narrow(source[0] / whole.pixels()), shape.channels}, {id});
    }
    values_[name] = id;
    return id;
}

TensorId OnnxBody::tensor(const OnnxNode& node, std::size_t input) {
    if (!node.has_input(input)) fail("an input is missing: the file is damaged");
    return tensor(node.inputs[input]);
}

Dims OnnxBody::dims_of(const std::string& name) const {
    const auto* id = find<TensorId>(name);
    return id != nullptr ? dims_from(graph_.shape(*id)) : view(name).index.dims;
}

OnnxBody::View OnnxBody::view(const std::string& name) const {
    if (const auto* id = find<TensorId>(name)) return {*id, counting(dims_from(graph_.shape(*id)))};
    if (const auto* moved = find<View>(name)) return *moved;
    fail_unsupported();
}

void OnnxBody::translate(const OnnxNode& node) {
    for (const std::string& name : node.inputs) {
        if (!name.empty() && !values_.contains(name) && !file_.constants.contains(name))
            fail("no layer produces its input ", excerpt(name), ": the file is damaged");
    }
    if (node.inputs.empty()) fail_unsupported();
    const std::string& first = node.inputs[0];
    if (node.type == "Shape" && depends_on_image(first)) {
        values_[node.outputs[0]] = evaluate_shape(node, dims_of(first));
    } else if (is_constant(node)) {
        evaluate_on(node, nullptr);
    } else if (depends_on_image(first) && (node.type == "Identity" || node.type == "Cast" || node.type == "Dropout")) {
        values_[node.outputs[0]] = Value(values_.at(first));
    } else if (!moves_elements(node) || find<Scores>(first) != nullptr) {
        values_[node.outputs[0]] = compute(node);
    } else if (!take_channels(node)) {
        const View moved = view(first);
        evaluate_on(node, &moved);
    }
    for (const std::string& name : node.inputs) release(name);
}

/// Attention moves a map about a dozen times, and each move makes a table of its own.
void OnnxBody::release(const std::string& name) {
    if (--readers_[name] > 0 || (find<View>(name) == nullptr && find<Scores>(name) == nullptr)) return;
    if (const auto* moved = find<View>(name)) released_values_ += std::ssize(moved->index.values);
    values_.erase(name);
}

/// Evaluates a node on constants, or with a view's indices in place of its first input.
void OnnxBody::evaluate_on(const OnnxNode& node, const View* moved) {
    std::vector<Array> held(node.inputs.size());
    std::vector<const Array*> inputs(node.inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (node.has_input(i)) inputs[i] = i == 0 && moved != nullptr ? &moved->index : &(held[i] = constant(node, i));
        handled_values_ += std::ssize(held[i].values);
        if (handled_values_ - released_values_ > max_held_values || handled_values_ > max_handled_values)
            fail("the graph's constants are too large");
    }
    std::vector<Array> outputs = evaluate(node, inputs, file_.opset);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        handled_values_ += std::ssize(outputs[i].values);
        values_[node.outputs[i]] = moved != nullptr ? Value(View{moved->tensor, std::move(outputs[i]), moved->scale})
                                                    : Value(std::move(outputs[i]));
    }
}

/// The common case of a Split or Slice along the channels, which needs no table of indices.
bool OnnxBody::take_channels(const OnnxNode& node) {
    const auto* found = find<TensorId>(node.inputs[0]);
    if (found == nullptr) return false;
    const TensorId whole = *found;
    const int channels = graph_.shape(whole).channels;
    if (node.type == "Split" && resolve_axis(node.integer("axis", 0), 4) == 1) {
        const std::optional<Array> listed = node.has_input(1) ? std::optional(constant(node, 1)) : std::nullopt;
        const Dims lengths = split_lengths(node, listed ? &*listed : nullptr, channels);
        for (int i = 0, first = 0; i < std::ssize(lengths); first += narrow(lengths[i++]))
            values_[node.outputs[i]] = graph_.add(op::Slice{first, narrow(lengths[i])}, {whole});
        return true;
    }
    const auto is = [&](std::size_t input, std::int64_t value) {
        return constant(node, input).integers() == Dims{value};
    };
    if (node.type != "Slice" || !node.has_input(3) || !is(3, 1) || (node.has_input(4) && !is(4, 1))) return false;
    const Dims starts = constant(node, 1).integers(), ends = constant(node, 2).integers();
    if (starts.size() != 1 || ends.size() != 1) return false;
    const Dims taken = sliced(counting({channels}), 0, starts[0], ends[0]).integers();
    values_[node.outputs[0]] =
        graph_.add(op::Slice{taken.empty() ? 0 : narrow(taken[0]), narrow(std::ssize(taken))}, {whole});
    return true;
}

OnnxBody::Value OnnxBody::compute(const OnnxNode& node) {
    const std::string& type = node.type;
    if (type == "Mul" || type == "Add" || type == "Div" || type == "Sub") return arithmetic(node);
    if (type == "MatMul" || type == "Softmax" || type == "Transpose") return attend(node);
    if (const std::optional<Activation> activation = activation_of(node))
        return graph_.add(op::Sum{*activation}, {tensor(node, 0)});
    if (type == "MaxPool" || type == "AveragePool") return add_pool(graph_, node, tensor(node, 0));
    if (type == "Resize" || type == "Upsample")
        return add_resize(graph_, node, tensor(node, 0),
                          constant(node, node.has_input(3)   ? 3
                                         : node.has_input(2) ? 2
                                                             : 1));
    if (type == "Conv" || type == "ConvTranspose") {
        const std::optional<Array> bias = node.has_input(2) ? std::optional(constant(node, 2)) : std::nullopt;
        return (type == "Conv" ? add_conv : add_conv_transpose)(graph_, node, tensor(node, 0), constant(node, 1), bias);
    }
    if (type == "Concat" && resolve_axis(node.integer("axis", 0), 4) == 1) {
        std::vector<TensorId> parts;
        parts.reserve(node.inputs.size());
        for (const std::string& name : node.inputs) parts.push_back(tensor(name));
        return graph_.add(op::Concat{}, parts);
    }
    if (type == "BatchNormalization") {
        const double floor = node.number("epsilon", 1e-5);
        const Array gain = combined(constant(node, 1), constant(node, 4),
                                    [&](double scale, double variance) { return scale / std::sqrt(variance + floor); });
        const Array offset =
            combined(constant(node, 2), combined(constant(node, 3), gain, std::multiplies()), std::minus());
        const Dims along_channels{std::ssize(gain.values), 1, 1};
        return add_affine(graph_, tensor(node, 0), reshaped(gain, along_channels), reshaped(offset, along_channels));
    }
    if (type == "Clip" && constant(node, 1).scalar() == 0 && constant(node, 2).scalar() == 6)
        return graph_.add(op::Sum{{Activation::Kind::relu6}}, {tensor(node, 0)});
    fail_unsupported();
}

OnnxBody::Value OnnxBody::arithmetic(const OnnxNode& node) {
    if (node.inputs.size() != 2) fail("it needs two inputs: the file is damaged");
    const bool commutes = node.type == "Add" || node.type == "Mul", scales = node.type == "Mul" || node.type == "Div";
    if (commutes && depends_on_image(node.inputs[0]) && depends_on_image(node.inputs[1])) {
        const TensorId a = tensor(node, 0), b = tensor(node, 1);
        return scales ? multiply(std::min(a, b), std::max(a, b)) : graph_.add(op::Sum{}, {a, b});
    }
    const std::size_t varying = commutes && !depends_on_image(node.inputs[0]) ? 1 : 0;
    const std::string& name = node.inputs[varying];
    Array operand = constant(node, 1 - varying);
    for (double& value : operand.values) value = commutes ? value : scales ? 1 / value : -value;

    if (find<TensorId>(name) != nullptr || !scales)
        return add_affine(graph_, tensor(name), scales ? operand : filled({}, 1), scales ? filled({}, 0) : operand);
    Value result = find<Scores>(name) != nullptr ? values_.at(name) : view(name);
    auto* scores = std::get_if<Scores>(&result);
    if (scores != nullptr && scores->normalised) fail_unsupported();
    (scores != nullptr ? scores->scale : std::get<View>(result).scale) *= operand.scalar();
    return result;
}

/// The one product of two feature maps that is supported: x times its own sigmoid.
TensorId OnnxBody::multiply(TensorId a, TensorId b) {
    const Node& gate = graph_.nodes[b];
    const auto* sum = std::get_if<op::Sum>(&gate.operation);
    if (sum == nullptr || sum->activation.kind != Activation::Kind::sigmoid || gate.inputs != std::vector{a})
        fail_unsupported();
    return graph_.add(op::Sum{{Activation::Kind::silu}}, {a});
}

OnnxBody::Value OnnxBody::attend(const OnnxNode& node) {
    const auto* on_left = find<Scores>(node.inputs[0]);
    if (node.type != "MatMul") {
        if (on_left == nullptr) fail_unsupported();
        Scores scores = *on_left;
        if (node.type == "Transpose" && node.integers("perm") == Dims{0, 1, 3, 2}) {
            scores.transposed = !scores.transposed;
        } else if (node.type == "Softmax" && resolve_axis(node.integer("axis", -1), 4) == 3 && !scores.transposed &&
                   !scores.normalised) {
            scores.normalised = true;
        } else {
            fail_unsupported();
        }
        return scores;
    }
    if (node.inputs.size() != 2) fail_unsupported();
    const Scores* scores = on_left != nullptr ? on_left : find<Scores>(node.inputs[1]);
    if (scores == nullptr) return Scores{view(node.inputs[0]), view(node.inputs[1])};

    // Either values * scores^T, with the pixels last, or scores * values, with the pixels second to last.
    const bool pixels_last = on_left == nullptr;
    const View values = view(node.inputs[pixels_last ? 0 : 1]);
    const View &queries = scores->left, &keys = scores->right;
    if (!scores->normalised || scores->transposed != pixels_last || keys.index.rank() != 4 ||
        values.index.rank() != 4 || keys.index.values.empty() || values.index.values.empty())
        fail_unsupported();
    const Shape source = graph_.shape(values.tensor);
    const std::int64_t areas = keys.index.dims[0], heads = keys.index.dims[1], key_size = keys.index.dims[2],
                       value_size = values.index.dims[pixels_last ? 2 : 3];
    const auto holds = [&](const View& part, bool swapped, std::int64_t first, std::int64_t count) {
        const Array expected = head_channels(source, areas, heads, first, count);
        return part.tensor == values.tensor &&
               part.index.values == (swapped ? last_two_swapped(expected) : expected).values;
    };
    if (heads * (2 * key_size + value_size) != source.channels || source.pixels() % areas != 0 || values.scale != 1 ||
        !holds(queries, true, 0, key_size) || !holds(keys, false, key_size, key_size) ||
        !holds(values, !pixels_last, 2 * key_size, value_size)) {
        fail_unsupported();
    }
    const auto scale = static_cast<float>(scores->scale * queries.scale * keys.scale);
    const TensorId id = graph_.add(
        op::Attention{narrow(heads), narrow(key_size), narrow(value_size), scale, narrow(areas)}, {values.tensor});
    const Array index = head_channels(graph_.shape(id), areas, heads, 0, value_size);
    return View{id, pixels_last ? index : last_two_swapped(index)};
}

}  // namespace followspot
