// An ONNX export is a body of convolutions and a tail that decodes their last maps. The body becomes our graph.
// The tail differs with every exporter and version, so it is not matched by its shape: it is run once on made-up
// values, to see which of our own decoders computes the same.

#include "detect/model/onnx.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "detect/model/onnx_body.h"
#include "detect/model/onnx_evaluate.h"
#include "detect/model/onnx_head.h"
#include "detect/model/onnx_layers.h"

namespace followspot {
namespace {

using Names = std::set<std::string, std::less<>>;

constexpr int default_side = 640;
constexpr std::int64_t max_probe_values = 1 << 28;

void refuse_other_tasks(const OnnxFile& file) {
    const auto task = file.metadata.find("task");
    const bool pools_to_classes =
        file.has_operator("Gemm") && (file.has_operator("GlobalAveragePool") || file.has_operator("ReduceMean"));
    if (task == file.metadata.end() ? pools_to_classes : task->second == "classify") {
        fail(
            "this is a classifier, which finds no boxes; export a detection, segmentation or pose model, as with 'yolo "
            "export model=yolo11n.pt format=onnx'");
    }
    if (task != file.metadata.end() && task->second == "obb")
        fail("oriented boxes are not supported; export a detection, segmentation or pose model");
}

Shape input_shape(const OnnxFile& file, int size) {
    const Dims trained = file.metadata_list("imgsz");
    const auto side = [&](std::size_t axis) {
        const std::int64_t fixed_side = file.input_dims[2 + axis];
        if (fixed_side > 0 && size > 0 && fixed_side != size)
            fail("its input is fixed at ", file.input_dims[3], "x", file.input_dims[2],
                 "; export it with dynamic=True or at the size you want");
        return narrow(fixed_side > 0        ? fixed_side
                      : size > 0            ? size
                      : trained.size() == 2 ? trained[axis]
                                            : default_side);
    };
    if (file.input_dims[0] > 1) fail("it takes a batch of ", file.input_dims[0], " images; export it with batch=1");
    return {file.input_dims[1] > 0 ? narrow(file.input_dims[1]) : 3, side(0), side(1)};
}

/// The output that holds mask prototypes, if there is one: the activated map of a convolution.
std::string prototype_output(const OnnxFile& file) {
    if (file.outputs.size() != 2) return {};
    std::string name = file.outputs[1];
    for (const OnnxNode& node : file.nodes | std::views::reverse) {
        if (node.outputs[0] != name || node.inputs.empty()) continue;
        if (node.type == "Conv") return file.outputs[1];
        if (node.type != "Mul" && node.type != "Cast" && node.type != "Identity" && !activation_of(node)) break;
        name = node.inputs[0];
    }
    return {};
}

/// The names of the values that the body makes: all that a convolution needs, but for the one that averages a softmax.
Names body_values(const OnnxFile& file, const std::string& prototypes) {
    Names distributions;
    for (const OnnxNode& node : file.nodes) {
        if (node.type == "Softmax" || (node.has_input(0) && (moves_elements(node) || node.type == "Cast") &&
                                       distributions.contains(node.inputs[0])))
            distributions.insert(node.outputs[0]);
    }
    Names needed{prototypes};
    for (const OnnxNode& node : file.nodes | std::views::reverse) {
        const bool is_layer = node.type == "Conv" && node.has_input(0) && !distributions.contains(node.inputs[0]);
        if (!is_layer &&
            std::ranges::none_of(node.outputs, [&](const std::string& name) { return needed.contains(name); }))
            continue;
        needed.insert(node.outputs.begin(), node.outputs.end());
        needed.insert(node.inputs.begin(), node.inputs.end());
    }
    return needed;
}

/// Runs the tail on random values, as far as it goes: what follows the decoding, such as top-k, is not needed.
class TailRun {
public:
    TailRun(const OnnxFile& file, OnnxBody& body, const Model& model) : file_(file), body_(body), model_(model) {}

    void run(const OnnxNode& node) {
        try {
            about(node.description(), [&] { evaluate_node(node); });
        } catch (const Error& error) {
            if (obstacle.empty()) obstacle = error.what();
        }
    }

    HeadProbe probe;
    std::string obstacle;  ///< Why the first node that could not be run could not.

private:
    void evaluate_node(const OnnxNode& node) {
        if (value_count_ > max_probe_values) fail("its decoding is too large to check");
        if (body_.is_constant(node)) {
            body_.translate(node);
            return;
        }
        std::vector<const Array*> inputs;
        inputs.reserve(node.inputs.size());
        for (const std::string& name : node.inputs) inputs.push_back(name.empty() ? nullptr : &value_of(name));
        std::vector<Array> outputs = evaluate(node, inputs, file_.opset);
        if (node.type == "Conv") probe.bin_values = inputs[1]->values;
        for (std::size_t i = 0; i < outputs.size(); ++i)
            probe.results.push_back(&hold(node.outputs[i], std::move(outputs[i])));
    }

    const Array& hold(const std::string& name, Array value) {
        value_count_ += std::ssize(value.values);
        return values_.emplace(name, std::move(value)).first->second;
    }

    const Array& value_of(const std::string& name) {
        if (const auto known = values_.find(name); known != values_.end()) return known->second;
        if (std::optional<Array> constant = body_.constant(name)) return hold(name, std::move(*constant));
        const TensorId tensor = body_.tensor(name);
        if (probe.inputs.contains(tensor)) return probe.inputs.at(tensor);
        const Shape& shape = model_.graph.shape(tensor);
        Array map = filled({1, shape.channels, shape.height, shape.width}, 0);
        std::ranges::generate(map.values,
                              [&] { return 4.0 * static_cast<double>(random_()) / std::minstd_rand::max() - 2; });
        value_count_ += std::ssize(map.values);
        return probe.inputs[tensor] = std::move(map);
    }

    const OnnxFile& file_;
    OnnxBody& body_;
    const Model& model_;
    std::map<std::string, Array, std::less<>> values_;
    std::int64_t value_count_ = 0;
    std::minstd_rand random_;
};

}  // namespace

Model import_onnx(std::string_view bytes, int size, const std::filesystem::path& folder) {
    const OnnxFile file = parse_onnx(bytes, folder);
    refuse_other_tasks(file);
    Model model;
    OnnxBody body(file, input_shape(file, size), model.graph);
    const std::string prototypes = prototype_output(file);
    const Names in_body = body_values(file, prototypes);
    for (const OnnxNode& node : file.nodes) {
        if (in_body.contains(node.outputs[0])) about(node.description(), [&] { body.translate(node); });
    }
    if (!prototypes.empty()) model.prototypes = body.tensor(prototypes);

    TailRun tail(file, body, model);
    for (const OnnxNode& node : file.nodes) {
        if (!in_body.contains(node.outputs[0])) tail.run(node);
    }
    if (const Dims shape = file.metadata_list("kpt_shape"); shape.size() == 2)
        tail.probe.keypoint_values = narrow(shape[1]);
    if (!identify_head(tail.probe, model)) {
        if (!tail.obstacle.empty()) fail(tail.obstacle);
        about("its output is not that of a known YOLO detector", fail_unsupported);
    }
    model.format.needs_nms = !file.has_operator("TopK") || file.has_operator("NonMaxSuppression");
    if (model.format.mask_coefficients == 0) model.prototypes = -1;
    model.family += model.format.keypoints > 0 ? " pose" : model.format.mask_coefficients > 0 ? " segmentation" : "";
    model.is_resizable = file.input_dims[2] == 0 && file.input_dims[3] == 0;
    model.names = file.class_names();
    finish_import(model);
    return model;
}

}  // namespace followspot
