#include "detect/cpu/opencv_network.h"

#include <mutex>
#include <opencv2/dnn/layer.details.hpp>

namespace followspot {
namespace {

using cv::dnn::LayerParams;
using cv::dnn::MatShape;

/// A layer of our own, with one input and the output shape in its parameters.
class OwnLayer : public cv::dnn::Layer {
public:
    explicit OwnLayer(const LayerParams& params)
        : Layer(params), shape_{1, params.get<int>("channels"), params.get<int>("height"), params.get<int>("width")} {}

    bool getMemoryShapes(const std::vector<MatShape>& /*inputs*/, int /*required*/, std::vector<MatShape>& outputs,
                         std::vector<MatShape>& /*internals*/) const override {
        outputs = {shape_};
        return false;
    }

    void forward(cv::InputArrayOfArrays inputs, cv::OutputArrayOfArrays outputs,
                 cv::OutputArrayOfArrays /*internals*/) override {
        std::vector<cv::Mat> in, out;
        inputs.getMatVector(in);
        outputs.getMatVector(out);
        compute(in[0], out[0]);
    }

private:
    virtual void compute(const cv::Mat& in, cv::Mat& out) const = 0;

    MatShape shape_;
};

class RearrangeLayer final : public OwnLayer {
public:
    using OwnLayer::OwnLayer;

private:
    void compute(const cv::Mat& in, cv::Mat& out) const override {
        const auto* source = blobs[0].ptr<int>();
        const auto* values = in.ptr<float>();
        std::transform(source, source + out.total(), out.ptr<float>(), [&](int index) { return values[index]; });
    }
};

/// As one layer, because OpenCV's fusion gets attention wrong when it is spelled out.
class AttentionLayer final : public OwnLayer {
public:
    explicit AttentionLayer(const LayerParams& params)
        : OwnLayer(params),
          attention_{params.get<int>("heads"), params.get<int>("key_size"), params.get<int>("value_size"),
                     params.get<float>("scale"), params.get<int>("areas")} {}

private:
    void compute(const cv::Mat& in, cv::Mat& out) const override {
        const int pixels = in.size[2] * in.size[3], area = pixels / attention_.areas;
        for (int first = 0; first < pixels; first += area) {
            attend(in.reshape(1, {in.size[1], pixels}).colRange(first, first + area),
                   out.reshape(1, {out.size[1], pixels}).colRange(first, first + area));
        }
    }

    void attend(const cv::Mat& channels, const cv::Mat& results) const {
        const auto& [heads, key_size, value_size, scale, areas] = attention_;
        cv::Mat weights;
        for (int head = 0; head < heads; ++head) {
            const int queries = head * (2 * key_size + value_size), keys = queries + key_size, values = keys + key_size;
            cv::gemm(channels.rowRange(queries, keys), channels.rowRange(keys, values), scale, cv::noArray(), 0,
                     weights, cv::GEMM_1_T);
            for (int query = 0; query < weights.rows; ++query) {
                cv::Mat row = weights.row(query);
                row -= *std::max_element(row.ptr<float>(), row.ptr<float>() + row.cols);
                cv::exp(row, row);
                row /= cv::sum(row)[0];
            }
            cv::gemm(channels.rowRange(values, values + value_size), weights, 1, cv::noArray(), 0,
                     results.rowRange(head * value_size, (head + 1) * value_size), cv::GEMM_2_T);
        }
    }

    op::Attention attention_;
};

template <typename Layer>
cv::Ptr<cv::dnn::Layer> create(LayerParams& params) {
    return cv::makePtr<Layer>(params);
}

template <typename T>
cv::Mat borrowed(const MatShape& shape, const std::vector<T>& values) {
    return {shape, cv::traits::Type<T>::value, const_cast<T*>(values.data())};
}

LayerParams window_params(const Window& window) {
    LayerParams params;
    params.set("kernel_size", window.size);
    params.set("stride", window.stride);
    for (const char* side : {"pad_t", "pad_l"}) params.set(side, window.pad_before);
    for (const char* side : {"pad_b", "pad_r"}) params.set(side, window.pad_after);
    return params;
}

LayerParams shape_params(const Shape& shape) {
    LayerParams params;
    params.set("channels", shape.channels);
    params.set("height", shape.height);
    params.set("width", shape.width);
    return params;
}

/// Adds the layers of one node, and returns the last.
struct Translator {
    cv::dnn::Net& net;
    const Graph& graph;
    const Node& node;
    std::vector<int> inputs;

    int add(const char* type, LayerParams params, const std::vector<int>& sources) const {
        params.name = "layer" + std::to_string(net.getLayerNames().size());
        params.type = type;
        const int layer = net.addLayer(params.name, type, params);
        for (int i = 0; i < std::ssize(sources); ++i) net.connect(sources[i], 0, layer, i);
        return layer;
    }

    int activate(const Activation& activation, int source) const {
        using enum Activation::Kind;
        LayerParams params;
        params.set("negative_slope", activation.slope);
        switch (activation.kind) {
            case none: break;
            case leaky: return add("ReLU", params, {source});
            case sigmoid: return add("Sigmoid", {}, {source});
            case silu: return add("Swish", {}, {source});
            case mish: return add("Mish", {}, {source});
            case hard_swish: return add("HardSwish", {}, {source});
            case relu6: return add("ReLU6", {}, {source});
        }
        return source;
    }

    int operator()(const op::Input& /*input*/) const { return 0; }

    int operator()(const op::Conv& conv) const {
        LayerParams params = window_params(conv.window);
        params.set("dilation", conv.window.dilation);
        params.set("num_output", conv.filters);
        params.set("group", conv.groups);
        const int size = conv.window.size;
        params.blobs = {
            borrowed({conv.filters, graph.shape(node.inputs[0]).channels / conv.groups, size, size}, conv.weights),
            borrowed({1, conv.filters}, conv.bias)};
        const int activated = activate(conv.activation, add("Convolution", params, {inputs[0]}));
        return inputs.size() == 1 ? activated : add("Eltwise", {}, {activated, inputs[1]});
    }

    int operator()(const op::Pool& pool) const {
        LayerParams params = window_params(pool.window);
        params.set("pool", pool.average ? "ave" : "max");
        params.set("ceil_mode", false);
        return add("Pooling", params, inputs);
    }

    int operator()(const op::Sum& sum) const {
        return activate(sum.activation, inputs.size() == 1 ? inputs[0] : add("Eltwise", {}, inputs));
    }

    int operator()(const op::Upsample& upsample) const {
        LayerParams params;
        params.set("zoom_factor", upsample.factor);
        params.set("interpolation", "nearest");
        return add("Resize", params, inputs);
    }

    int operator()(const op::Concat& /*concat*/) const { return add("Concat", {}, inputs); }

    int operator()(const op::Slice& slice) const {
        const std::array begin{0, slice.first}, size{1, slice.count};
        LayerParams params;
        params.set("begin", cv::dnn::DictValue::arrayInt(begin.data(), begin.size()));
        params.set("size", cv::dnn::DictValue::arrayInt(size.data(), size.size()));
        return add("Slice", params, inputs);
    }

    int operator()(const op::Rearrange& rearrange) const {
        LayerParams params = shape_params(node.shape);
        params.blobs = {borrowed({1, static_cast<int>(rearrange.source.size())}, rearrange.source)};
        return add("FollowspotRearrange", params, inputs);
    }

    int operator()(const op::Attention& attention) const {
        LayerParams params = shape_params(node.shape);
        params.set("heads", attention.heads);
        params.set("key_size", attention.key_size);
        params.set("value_size", attention.value_size);
        params.set("scale", attention.scale);
        params.set("areas", attention.areas);
        return add("FollowspotAttention", params, inputs);
    }
};

}  // namespace

OpenCvNetwork::OpenCvNetwork(const Model& model) : outputs_(model.outputs()) {
    static std::once_flag registered;
    std::call_once(registered, [] {
        cv::dnn::LayerFactory::registerLayer("FollowspotRearrange", create<RearrangeLayer>);
        cv::dnn::LayerFactory::registerLayer("FollowspotAttention", create<AttentionLayer>);
    });
    std::vector<int> layers;
    for (const Node& node : model.graph.nodes) {
        Translator translator{net_, model.graph, node};
        for (const TensorId input : node.inputs) translator.inputs.push_back(layers[input]);
        layers.push_back(std::visit(translator, node.operation));
    }
    for (const TensorId output : outputs_) output_names_.push_back(net_.getLayer(layers[output])->name);
    net_.setInputsNames({"image"});
    net_.setPreferableBackend(cv::dnn::DNN_BACKEND_OPENCV);
}

std::map<TensorId, cv::Mat> OpenCvNetwork::run(const cv::Mat& input) {
    net_.setInput(input);
    std::vector<cv::Mat> maps;
    net_.forward(maps, output_names_);
    std::map<TensorId, cv::Mat> result;
    for (std::size_t i = 0; i < outputs_.size(); ++i) result[outputs_[i]] = maps[i];
    return result;
}

}  // namespace followspot
