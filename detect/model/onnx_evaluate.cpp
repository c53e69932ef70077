#include "detect/model/onnx_evaluate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.h"

namespace followspot {
namespace {

struct Call {
    const OnnxNode& node;
    std::span<const Array* const> inputs;
    std::int64_t opset;

    const Array* optional(std::size_t index) const { return index < inputs.size() ? inputs[index] : nullptr; }

    const Array& operator[](std::size_t index) const {
        if (optional(index) == nullptr) fail("an input is missing: the file is damaged");
        return *inputs[index];
    }

    /// A list that older opsets give as an attribute and newer ones as an input.
    Dims list(std::size_t index, std::string_view attribute, const Dims& fallback = {}) const {
        return optional(index) != nullptr ? inputs[index]->integers() : node.integers(attribute, fallback);
    }
};

Array reshape(const Call& call) {
    Dims dims = call[1].integers();
    for (std::size_t i = 0; i < std::min(dims.size(), call[0].dims.size()); ++i) {
        if (dims[i] == 0 && call.node.integer("allowzero", 0) == 0) dims[i] = call[0].dims[i];
    }
    if (const auto open = std::ranges::find(dims, -1); open != dims.end()) {
        *open = 1;
        *open = std::ssize(call[0].values) / std::max<std::int64_t>(1, element_count(dims));
    }
    return reshaped(call[0], dims);
}

Array flatten(const Call& call) {
    const std::int64_t axis = call.node.integer("axis", 1);
    const std::size_t cut = axis == call[0].rank() ? axis : resolve_axis(axis, call[0].rank());
    return reshaped(call[0], {element_count(std::span(call[0].dims).first(cut)),
                              element_count(std::span(call[0].dims).subspan(cut))});
}

Array squeeze(const Call& call) {
    Dims dims = call[0].dims;
    const Dims axes = call.list(1, "axes");
    for (const std::int64_t axis : axes) dims[resolve_axis(axis, call[0].rank())] = -1;
    std::erase(dims, axes.empty() ? 1 : -1);
    return reshaped(call[0], dims);
}

Array unsqueeze(const Call& call) {
    Dims dims = call[0].dims, axes = call.list(1, "axes");
    for (std::int64_t& axis : axes) axis = resolve_axis(axis, call[0].rank() + std::ssize(axes));
    std::ranges::sort(axes);
    for (const std::int64_t axis : axes) dims.insert(dims.begin() + std::min(axis, std::ssize(dims)), 1);
    return reshaped(call[0], dims);
}

Array transpose(const Call& call) {
    Dims reversed = counting({call[0].rank()}).integers();
    std::ranges::reverse(reversed);
    return transposed(call[0], call.node.integers("perm", reversed));
}

Array slice(const Call& call) {
    const Dims starts = call.list(1, "starts"), ends = call.list(2, "ends");
    const Dims axes = call.list(3, "axes", counting({std::ssize(starts)}).integers()),
               steps = call.list(4, "steps", Dims(starts.size(), 1));
    if (starts.empty() || starts.size() > call[0].dims.size() || ends.size() != starts.size() ||
        axes.size() != starts.size() || steps.size() != starts.size())
        fail("its bounds do not pair up");
    Array result = sliced(call[0], axes[0], starts[0], ends[0], steps[0]);
    for (std::size_t i = 1; i < starts.size(); ++i) result = sliced(result, axes[i], starts[i], ends[i], steps[i]);
    return result;
}

std::vector<Array> split(const Call& call) {
    const std::int64_t axis = resolve_axis(call.node.integer("axis", 0), call[0].rank());
    std::vector<Array> parts;
    std::int64_t start = 0;
    for (const std::int64_t length : split_lengths(call.node, call.optional(1), call[0].dims[axis])) {
        parts.push_back(sliced(call[0], axis, start, start + length));
        start += length;
    }
    return parts;
}

Array concat(const Call& call) {
    for (std::size_t i = 0; i < std::max<std::size_t>(1, call.inputs.size()); ++i) call[i];
    return concatenated(call.inputs, call.node.integer("axis", 0));
}

Array tile(const Call& call) {
    Array result = call[0];
    std::int64_t axis = 0;
    for (const std::int64_t repeats : call[1].integers()) {
        const std::int64_t length = result.dims[resolve_axis(axis, result.rank())];
        Array indices = counting({element_count(Dims{length, repeats})});
        for (double& index : indices.values) index = std::fmod(index, length);
        result = gathered(result, indices, axis++);
    }
    return result;
}

Array range(const Call& call) {
    const double start = call[0].scalar(), step = call[2].scalar();
    Array result = counting(Array{{}, {std::max(0.0, std::ceil((call[1].scalar() - start) / step))}}.integers());
    for (double& value : result.values) value = start + value * step;
    result.integer = call[0].integer;
    return result;
}

Array constant_of_shape(const Call& call) {
    Array result = filled(call[0].integers(), call.node.number("value", 0));
    const auto value = call.node.numbers.find("value");
    result.integer = value != call.node.numbers.end() && value->second.integers;
    return result;
}

Array cast(const Call& call) {
    constexpr std::int64_t float32 = 1, float16 = 10, float64 = 11;
    const std::int64_t type = call.node.integer("to", float32);
    Array result = call[0];
    result.integer =
        call.node.type == "CastLike" ? call[1].integer : type != float32 && type != float16 && type != float64;
    for (double& value : result.values) value = result.integer ? std::trunc(value) : value;
    return result;
}

Array where(const Call& call) {
    const Dims dims = broadcast_dims(call[0].dims, broadcast_dims(call[1].dims, call[2].dims));
    const Array condition = broadcast(call[0], dims), chosen = broadcast(call[1], dims);
    Array result = broadcast(call[2], dims);
    for (std::size_t i = 0; i < result.values.size(); ++i) {
        if (condition.values[i] != 0) result.values[i] = chosen.values[i];
    }
    return result;
}

/// How an assignment to a slice is exported.
Array scatter(const Call& call) {
    Array result = call[0];
    const std::int64_t depth = call[1].dims.empty() ? 0 : call[1].dims.back();
    if (depth < 1 || depth > result.rank()) fail("its indices do not fit its data");
    const Dims indices = call[1].integers();
    const std::int64_t run = element_count(std::span(result.dims).subspan(depth)), count = std::ssize(indices) / depth;
    if (count * run != std::ssize(call[2].values)) fail("its updates do not fit its indices");
    for (std::int64_t i = 0; i < count; ++i) {
        std::int64_t offset = 0;
        for (std::int64_t axis = 0; axis < depth; ++axis)
            offset = offset * result.dims[axis] + resolve_axis(indices[i * depth + axis], result.dims[axis]);
        std::copy_n(call[2].values.begin() + i * run, run, result.values.begin() + offset * run);
    }
    return result;
}

Array softmax_of(const Call& call) {
    constexpr std::int64_t first_opset_with_one_axis = 13;
    if (call.opset >= first_opset_with_one_axis) return softmax(call[0], call.node.integer("axis", -1));
    return reshaped(softmax(flatten(call), 1), call[0].dims);
}

Array reduce_sum(const Call& call) {
    const Dims axes = call.list(1, "axes");
    if (axes.size() != 1) fail_unsupported();
    Array result = summed(call[0], axes[0]);
    if (call.node.integer("keepdims", 1) == 0)
        result.dims.erase(result.dims.begin() + resolve_axis(axes[0], result.rank()));
    return result;
}

/// Only the one-filter 1x1 convolution that takes the mean of a distribution of distances.
Array weighted_sum(const Call& call) {
    if (call[0].rank() != 4 || call[1].dims != Dims{1, call[0].dims[1], 1, 1} || call.optional(2) != nullptr)
        fail_unsupported();
    return summed(combined(call[0], call[1], std::multiplies()), 1);
}

template <auto function>
Array unary(const Call& call) {
    Array result = call[0];
    for (double& value : result.values) value = function(value);
    return result;
}

template <auto function>
Array binary(const Call& call) {
    Array result = combined(call[0], call[1], function);
    for (double& value : result.values) value = result.integer ? std::trunc(value) : value;
    return result;
}

using Evaluator = Array (*)(const Call&);

const std::map<std::string_view, Evaluator>& movers() {
    static const std::map<std::string_view, Evaluator> table{
        {"Identity", [](const Call& call) { return call[0]; }},
        {"Reshape", reshape},
        {"Flatten", flatten},
        {"Squeeze", squeeze},
        {"Unsqueeze", unsqueeze},
        {"Transpose", transpose},
        {"Slice", slice},
        {"Gather", [](const Call& call) { return gathered(call[0], call[1], call.node.integer("axis", 0)); }},
        {"Expand", [](const Call& call) { return broadcast(call[0], call[1].integers()); }},
        {"Tile", tile},
    };
    return table;
}

const std::map<std::string_view, Evaluator>& computers() {
    static const std::map<std::string_view, Evaluator> table{
        {"Concat", concat},
        {"Range", range},
        {"ConstantOfShape", constant_of_shape},
        {"Cast", cast},
        {"CastLike", cast},
        {"Where", where},
        {"ScatterND", scatter},
        {"Softmax", softmax_of},
        {"ReduceSum", reduce_sum},
        {"Conv", weighted_sum},
        {"Shape", [](const Call& call) { return evaluate_shape(call.node, call[0].dims); }},
        {"Sigmoid", unary<[](double x) { return 1 / (1 + std::exp(-x)); }>},
        {"Exp", unary<[](double x) { return std::exp(x); }>},
        {"Sqrt", unary<[](double x) { return std::sqrt(x); }>},
        {"Floor", unary<[](double x) { return std::floor(x); }>},
        {"Ceil", unary<[](double x) { return std::ceil(x); }>},
        {"Neg", unary<std::negate<double>{}>},
        {"Not", unary<std::logical_not<double>{}>},
        {"Add", binary<std::plus<double>{}>},
        {"Sub", binary<std::minus<double>{}>},
        {"Mul", binary<std::multiplies<double>{}>},
        {"Div", binary<std::divides<double>{}>},
        {"Equal", binary<std::equal_to<double>{}>},
        {"Less", binary<std::less<double>{}>},
        {"Greater", binary<std::greater<double>{}>},
        {"Pow", binary<[](double x, double y) { return std::pow(x, y); }>},
        {"Mod", binary<[](double x, double y) { return x - y * std::floor(x / y); }>},
        {"Min", binary<[](double x, double y) { return std::min(x, y); }>},
        {"Max", binary<[](double x, double y) { return std::max(x, y); }>},
    };
    return table;
}

}  // namespace

bool moves_elements(const OnnxNode& node) {
    return node.type == "Split" || movers().contains(node.type);
}

std::vector<Array> evaluate(const OnnxNode& node, std::span<const Array* const> inputs, std::int64_t opset) {
    const Call call{node, inputs, opset};
    if (node.type == "Split") return split(call);
    const auto& table = moves_elements(node) ? movers() : computers();
    const auto found = table.find(node.type);
    if (found == table.end()) fail_unsupported();
    std::vector<Array> outputs;
    outputs.push_back(found->second(call));
    return outputs;
}

Array evaluate_shape(const OnnxNode& node, const Dims& dims) {
    return sliced(integer_list(dims), 0, node.integer("start", 0), node.integer("end", std::ssize(dims)));
}

Dims split_lengths(const OnnxNode& node, const Array* listed, std::int64_t length) {
    Dims lengths = listed != nullptr ? listed->integers() : node.integers("split");
    const std::int64_t count = std::ssize(node.outputs);
    if (lengths.empty()) {
        lengths.assign(count, (length + count - 1) / count);
        lengths.back() = length - lengths[0] * (count - 1);
    }
    const bool in_range = std::ranges::all_of(lengths, [&](std::int64_t part) { return part >= 0 && part <= length; });
    if (!in_range || std::ssize(lengths) != count || std::reduce(lengths.begin(), lengths.end()) != length)
        fail("its parts do not add up to its input");
    return lengths;
}

void fail_unsupported() {
    fail(
        "it is not supported here; export a YOLOX, YOLOv5, v8, v10, 11 or 26 model, as with 'yolo export format=onnx'");
}

}  // namespace followspot
