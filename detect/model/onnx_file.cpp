#include "detect/model/onnx_file.h"

#include <onnx/onnx_pb.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "detect/model/onnx_external.h"

namespace followspot {
namespace {

using onnx::TensorProto;

float from_half(std::uint16_t bits) {
    const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
    const float magnitude = exponent == 31 ? INFINITY
                                           : std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024),
                                                        std::max(exponent, 1) - 25);
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

/// A tensor's values, from its raw bytes or else from the list that ONNX uses for its type.
template <typename Raw, typename Out, typename List>
std::vector<Out> values_of(const TensorProto& tensor, const List& list, std::size_t count) {
    const std::string& bytes = tensor.raw_data();
    if ((tensor.has_raw_data() ? bytes.size() : list.size() * sizeof(Raw)) != count * sizeof(Raw))
        fail("its data does not match its shape: the file is damaged");
    if (!tensor.has_raw_data()) return {list.begin(), list.end()};
    std::vector<Raw> raw(count);
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(raw.data()));
    if constexpr (std::is_same_v<Raw, Out>) {
        return raw;
    } else {
        return {raw.begin(), raw.end()};
    }
}

StoredArray stored(const TensorProto& tensor) {
    StoredArray result{.dims = {tensor.dims().begin(), tensor.dims().end()}};
    const std::size_t count = element_count(result.dims);
    switch (tensor.data_type()) {
        case TensorProto::FLOAT: result.floats = values_of<float, float>(tensor, tensor.float_data(), count); break;
        case TensorProto::DOUBLE: result.floats = values_of<double, float>(tensor, tensor.double_data(), count); break;
        case TensorProto::INT64:
            result.integers = values_of<std::int64_t, std::int64_t>(tensor, tensor.int64_data(), count);
            break;
        case TensorProto::INT32:
            result.integers = values_of<std::int32_t, std::int64_t>(tensor, tensor.int32_data(), count);
            break;
        case TensorProto::BOOL:
            result.integers = values_of<std::uint8_t, std::int64_t>(tensor, tensor.int32_data(), count);
            break;
        case TensorProto::FLOAT16:
            for (const std::uint16_t bits : values_of<std::uint16_t, std::uint16_t>(tensor, tensor.int32_data(), count))
                result.floats.push_back(from_half(bits));
            break;
        default: fail("ONNX data type ", tensor.data_type(), " is not supported; export the model in FP32 or FP16");
    }
    return result;
}

OnnxNode read_node(const onnx::NodeProto& proto) {
    OnnxNode node{proto.op_type(),
                  proto.name(),
                  {proto.input().begin(), proto.input().end()},
                  {proto.output().begin(), proto.output().end()}};
    if (node.outputs.empty()) fail(node.description(), " has no output: the file is damaged");
    for (const onnx::AttributeProto& attribute : proto.attribute()) {
        const std::string& name = attribute.name();
        switch (attribute.type()) {
            case onnx::AttributeProto::STRING: node.words[name] = attribute.s(); break;
            case onnx::AttributeProto::FLOAT: node.numbers[name] = {{}, {attribute.f()}}; break;
            case onnx::AttributeProto::INT: node.numbers[name] = {{}, {}, Dims{attribute.i()}}; break;
            case onnx::AttributeProto::FLOATS:
                node.numbers[name] = {{attribute.floats_size()},
                                      {attribute.floats().begin(), attribute.floats().end()}};
                break;
            case onnx::AttributeProto::INTS:
                node.numbers[name] = {
                    {attribute.ints_size()}, {}, Dims(attribute.ints().begin(), attribute.ints().end())};
                break;
            case onnx::AttributeProto::TENSOR:
                node.numbers[name] = about(node.description(), [&] { return stored(attribute.t()); });
                break;
            default: break;
        }
    }
    return node;
}

void refuse_quantised(const onnx::GraphProto& graph) {
    for (const onnx::NodeProto& node : graph.node()) {
        const std::string& type = node.op_type();
        if (type.ends_with("uantizeLinear") || type.starts_with("QLinear") || type.ends_with("Integer")) {
            fail("the model is quantised (it uses ", excerpt(type),
                 "); export it in FP32 or FP16, with 'yolo export format=onnx' and no int8");
        }
    }
}

void read_input(const onnx::GraphProto& graph, OnnxFile& file) {
    for (const onnx::ValueInfoProto& input : graph.input()) {
        if (file.constants.contains(input.name())) continue;
        if (!file.input.empty()) fail("it has several inputs; a YOLO model takes one image");
        file.input = input.name();
        for (const auto& side : input.type().tensor_type().shape().dim())
            file.input_dims.push_back(std::max<std::int64_t>(0, side.dim_value()));
    }
    if (file.input_dims.size() != 4)
        fail("its input is not an image of [batch, channels, height, width], so it is not a YOLO model");
}

/// ONNX asks for nodes in the order of execution, but the usual conversion to FP16 appends its casts at the end.
void sort_for_execution(std::vector<OnnxNode>& nodes) {
    std::set<std::string> unmade;
    for (const OnnxNode& node : nodes) unmade.insert(node.outputs.begin(), node.outputs.end());
    unmade.erase("");
    for (auto next = nodes.begin(); next != nodes.end(); ++next) {
        const auto ready = std::find_if(next, nodes.end(), [&](const OnnxNode& node) {
            return std::ranges::none_of(node.inputs, [&](const std::string& name) { return unmade.contains(name); });
        });
        if (ready == nodes.end()) fail("its layers form a loop: the file is damaged");
        std::rotate(next, ready, ready + 1);
        for (const std::string& name : next->outputs) unmade.erase(name);
    }
}

/// Ultralytics writes Python literals, and these are valid YAML.
YAML::Node metadata_value(const OnnxFile& file, std::string_view key) {
    constexpr std::size_t longest = 1 << 20;
    const auto found = file.metadata.find(key);
    return found == file.metadata.end() || found->second.size() > longest ? YAML::Node() : YAML::Load(found->second);
}

}  // namespace

Array StoredArray::array() const {
    if (integers) return {dims, {integers->begin(), integers->end()}, true};
    return {dims, {floats.begin(), floats.end()}};
}

Dims OnnxNode::integers(std::string_view attribute, const Dims& fallback) const {
    const auto found = numbers.find(attribute);
    return found == numbers.end() ? fallback : found->second.array().integers();
}

std::int64_t OnnxNode::integer(std::string_view attribute, std::int64_t fallback) const {
    const Dims list = integers(attribute);
    return list.empty() ? fallback : list[0];
}

double OnnxNode::number(std::string_view attribute, double fallback) const {
    const auto found = numbers.find(attribute);
    return found == numbers.end() ? fallback : found->second.array().scalar();
}

std::string OnnxNode::word(std::string_view attribute, std::string_view fallback) const {
    const auto found = words.find(attribute);
    return found == words.end() ? std::string(fallback) : found->second;
}

std::string OnnxNode::description() const {
    return text("operator ", excerpt(type), " in layer ",
                excerpt(name.empty() && !outputs.empty() ? outputs[0] : name));
}

bool OnnxFile::has_operator(std::string_view type) const {
    return std::ranges::find(nodes, type, &OnnxNode::type) != nodes.end();
}

Dims OnnxFile::metadata_list(std::string_view key) const {
    try {
        return metadata_value(*this, key).as<Dims>();
    } catch (const YAML::Exception&) {
        return {};
    }
}

std::vector<std::string> OnnxFile::class_names() const {
    constexpr int most = 16384;
    try {
        const YAML::Node listed = metadata_value(*this, "names");
        if (listed.IsSequence()) return listed.as<std::vector<std::string>>();
        std::vector<std::string> names;
        for (const auto& [index, name] : listed.as<std::map<int, std::string>>()) {
            if (index < 0 || index >= most) continue;
            names.resize(index);
            names.push_back(name);
        }
        return names;
    } catch (const YAML::Exception&) {
        return {};
    }
}

OnnxFile parse_onnx(std::string_view bytes, const std::filesystem::path& folder) {
    onnx::ModelProto proto;
    if (!proto.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) || proto.graph().node().empty() ||
        proto.opset_import().empty()) {
        fail("it is cut short, damaged or not an ONNX file; download or export it again");
    }
    const onnx::GraphProto& graph = proto.graph();
    constexpr int max_nodes = 16384;
    if (graph.node_size() > max_nodes) fail("it has more than ", max_nodes, " operators");
    refuse_quantised(graph);
    read_external_tensors(*proto.mutable_graph(), folder);

    OnnxFile file;
    for (const auto& set : proto.opset_import()) {
        if (set.domain().empty() || set.domain() == "ai.onnx") file.opset = set.version();
    }
    for (const auto& entry : proto.metadata_props()) file.metadata[entry.key()] = entry.value();
    for (const auto& output : graph.output()) file.outputs.push_back(output.name());
    for (const TensorProto& tensor : graph.initializer())
        file.constants[tensor.name()] = about("tensor " + excerpt(tensor.name()), [&] { return stored(tensor); });
    for (const onnx::NodeProto& node_proto : graph.node()) {
        OnnxNode node = read_node(node_proto);
        if (node.type == "Constant" && !node.numbers.empty()) {
            file.constants[node.outputs[0]] = std::move(node.numbers.begin()->second);
        } else {
            file.nodes.push_back(std::move(node));
        }
    }
    sort_for_execution(file.nodes);
    read_input(graph, file);
    return file;
}

}  // namespace followspot
