#include "tests/support/onnx_builder.h"

#include <onnx/onnx_pb.h>

#include <cmath>

namespace followspot::test {
namespace {

using Longs = std::vector<std::int64_t>;

class Builder {
public:
    Builder(onnx::GraphProto& graph, bool half) : graph_(graph), half_(half) {}

    std::string floats(const Longs& dims, const std::function<float(int)>& value) {
        onnx::TensorProto& tensor = add_tensor(dims, half_ ? onnx::TensorProto::FLOAT16 : onnx::TensorProto::FLOAT);
        std::int64_t count = 1;
        for (const std::int64_t side : dims) count *= side;
        for (int i = 0; i < count; ++i)
            half_ ? tensor.add_int32_data(half_bits(value(i))) : tensor.add_float_data(value(i));
        return tensor.name();
    }

    std::string integers(const Longs& values) {
        onnx::TensorProto& tensor = add_tensor({std::ssize(values)}, onnx::TensorProto::INT64);
        for (const std::int64_t value : values) tensor.add_int64_data(value);
        return tensor.name();
    }

    std::string node(const std::string& type, const std::vector<std::string>& inputs, const std::string& attribute = "",
                     const Longs& values = {}) {
        onnx::NodeProto& node = *graph_.add_node();
        node.set_op_type(type);
        node.set_name("/model/" + type);
        for (const std::string& input : inputs) node.add_input(input);
        node.add_output("value" + std::to_string(graph_.node_size()));
        if (attribute.empty()) return node.output(0);
        onnx::AttributeProto& entry = *node.add_attribute();
        entry.set_name(attribute);
        entry.set_type(onnx::AttributeProto::INTS);
        for (const std::int64_t value : values) entry.add_ints(value);
        return node.output(0);
    }

    std::string conv(const std::string& input, int channels, int filters, int size) {
        const auto weight = [=](int i) {
            return static_cast<float>((i * 7 + filters) % 9 - 4) / static_cast<float>(8 * size);
        };
        return node("Conv", {input, floats({filters, channels, size, size}, weight)}, "strides", {size, size});
    }

private:
    /// For the values used here, which a half holds exactly.
    static int half_bits(float value) {
        int exponent = 0;
        const float fraction = std::frexp(std::abs(value), &exponent);
        return value == 0 ? 0
                          : (value < 0 ? 0x8000 : 0) | (exponent + 14) << 10 | static_cast<int>(fraction * 2048 - 1024);
    }

    onnx::TensorProto& add_tensor(const Longs& dims, int type) {
        onnx::TensorProto& tensor = *graph_.add_initializer();
        tensor.set_name("constant" + std::to_string(graph_.initializer_size()));
        tensor.set_data_type(type);
        for (const std::int64_t side : dims) tensor.add_dims(side);
        return tensor;
    }

    onnx::GraphProto& graph_;
    bool half_;
};

std::string add_area_attention(Builder& build, const std::string& features, std::int64_t areas) {
    constexpr std::int64_t heads = 2, size = 4;
    const auto moved = [&](const std::string& input, const Longs& shape, const Longs& order) {
        return build.node("Transpose", {build.node("Reshape", {input, build.integers(shape)})}, "perm", order);
    };
    const std::string by_pixel = moved(build.conv(features, 8, 24, 1), {1, 24, 24}, {0, 2, 1});
    const std::string by_head = moved(by_pixel, {areas, 24 / areas, heads, 3 * size}, {0, 2, 3, 1});
    const auto part = [&](int index) {
        return build.node("Slice", {by_head, build.integers({index * size}), build.integers({(index + 1) * size}),
                                    build.integers({2})});
    };
    const auto swapped = [&](const std::string& input) {
        return build.node("Transpose", {input}, "perm", {0, 1, 3, 2});
    };
    const std::string weights = build.node("Softmax", {build.node("MatMul", {swapped(part(0)), part(1)})});
    const std::string mixed =
        build.node("Transpose", {build.node("MatMul", {part(2), swapped(weights)})}, "perm", {0, 3, 1, 2});
    return moved(mixed, {1, 4, 6, 8}, {0, 3, 1, 2});
}

void move_weights_out(onnx::GraphProto& graph, const TinyExport& how) {
    for (onnx::TensorProto& tensor : *graph.mutable_initializer()) {
        if (tensor.float_data().empty()) continue;
        const std::size_t length = tensor.float_data_size() * sizeof(float);
        for (const auto& [key, value] : {std::pair<const char*, std::string>{"location", how.weights_file},
                                         {"offset", std::to_string(how.weights->size())},
                                         {"length", std::to_string(length)}}) {
            onnx::StringStringEntryProto& entry = *tensor.add_external_data();
            entry.set_key(key);
            entry.set_value(value);
        }
        how.weights->append(reinterpret_cast<const char*>(tensor.float_data().data()), length);
        tensor.clear_float_data();
        tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    }
}

std::string add_detection_head(Builder& build, const std::string& features, const TinyExport& how) {
    const auto flattened = [&](int channels) {
        const std::string map = build.conv(features, 8, channels, 1);
        const std::string shape =
            how.dynamic ? build.node("Concat", {build.node("Slice", {build.node("Shape", {map}), build.integers({0}),
                                                                     build.integers({2})}),
                                                build.integers({-1})})
                        : build.integers({1, channels, -1});
        return build.node("Reshape", {map, shape});
    };
    const std::string distances = flattened(4), scores = build.node("Sigmoid", {flattened(3)});
    const auto pair = [&](int first) {
        return build.node("Slice",
                          {distances, build.integers({first}), build.integers({first + 2}), build.integers({1})});
    };
    const std::string centres =
        build.floats({1, 2, 24}, [](int i) { return static_cast<float>(i < 24 ? i % 6 : i / 6 - 4) + 0.5F; });
    const std::string corners = build.node(
        "Concat", {build.node("Sub", {centres, pair(0)}), build.node("Add", {centres, pair(2)})}, "axis", {1});
    return build.node("Concat",
                      {build.node("Mul", {corners, build.floats({}, [&](int) { return how.stride; })}), scores}, "axis",
                      {1});
}

}  // namespace

std::string tiny_onnx(const TinyExport& how) {
    onnx::ModelProto model;
    model.add_opset_import()->set_version(how.opset);
    for (const auto& [key, value] : {std::pair<const char*, std::string>{"names", how.names}, {"imgsz", "[32, 48]"}}) {
        onnx::StringStringEntryProto& entry = *model.add_metadata_props();
        entry.set_key(key);
        entry.set_value(value);
    }
    onnx::GraphProto& graph = *model.mutable_graph();
    onnx::ValueInfoProto& input = *graph.add_input();
    input.set_name("images");
    for (const int side : {1, 3, 32, 48}) {
        auto& dim = *input.mutable_type()->mutable_tensor_type()->mutable_shape()->add_dim();
        how.dynamic&& side != 3 ? dim.set_dim_param("any") : dim.set_dim_value(side);
    }

    Builder build(graph, how.half);
    std::string features = build.node(how.activation, {build.conv("images", 3, 8, 8)});
    if (how.attention_areas > 0) features = add_area_attention(build, features, how.attention_areas);
    graph.add_output()->set_name(how.classifier ? build.node("Gemm", {build.node("GlobalAveragePool", {features})})
                                                : add_detection_head(build, features, how));
    if (how.shuffled) std::reverse(graph.mutable_node()->begin(), graph.mutable_node()->end());
    if (!how.weights_file.empty()) move_weights_out(graph, how);
    return model.SerializeAsString();
}

}  // namespace followspot::test
