#include "detect/model/graph.h"

#include <algorithm>

#include "core/error.h"
#include "world/frame.h"

namespace followspot {
namespace {

constexpr std::size_t max_nodes = 4096;
constexpr int max_channels = 16384;
constexpr std::int64_t max_elements = 1LL << 30;  // Kernels index a tensor with 32 bits.
constexpr std::int64_t max_layer_weights = 1LL << 26;
constexpr int max_window = 31;
constexpr int max_conv_size = 15;
constexpr int max_key_size = 64;
constexpr int max_value_size = 128;

std::string describe(const Shape& shape) {
    return text(shape.width, "x", shape.height, "x", shape.channels);
}

Shape slide(const Window& window, const Shape& in, int channels) {
    const auto within = [](int value, int lowest) { return value >= lowest && value <= max_window; };
    if (!within(window.size, 1) || !within(window.stride, 1) || !within(window.dilation, 1) ||
        !within(window.pad_before, 0) || !within(window.pad_after, 0)) {
        fail("size, stride, dilation and padding must be positive and at most ", max_window);
    }
    const int slack = window.pad_before + window.pad_after - window.dilation * (window.size - 1) - 1;
    if (std::min(in.height, in.width) + slack < 0) fail("its window is larger than its input, ", describe(in));
    return {channels, (in.height + slack) / window.stride + 1, (in.width + slack) / window.stride + 1};
}

struct ShapeRule {
    const std::vector<Shape>& in;

    Shape operator()(const op::Input& input) const { return input.shape; }

    Shape operator()(const op::Conv& conv) const {
        if (conv.groups < 1 || in[0].channels % conv.groups != 0 || conv.filters % conv.groups != 0) {
            fail(conv.groups, " groups do not divide ", in[0].channels, " channels and ", conv.filters, " filters");
        }
        if (conv.window.size > max_conv_size) fail("its size is above ", max_conv_size);
        const Shape out = slide(conv.window, in[0], conv.filters);
        check_size(out);
        const bool depthwise = conv.groups == in[0].channels && conv.groups == conv.filters;
        if (std::int64_t{conv.filters} * (depthwise ? 1 : in[0].channels) * conv.window.size * conv.window.size >
            max_layer_weights) {
            fail("it has more than ", max_layer_weights, " weights");
        }
        return out;
    }

    Shape operator()(const op::Pool& pool) const {
        if (std::max(pool.window.pad_before, pool.window.pad_after) >= pool.window.size)
            fail("its padding is as large as its window");
        return slide(pool.window, in[0], in[0].channels);
    }

    Shape operator()(const op::Sum& /*sum*/) const {
        if (in.front() != in.back()) fail("cannot add ", describe(in.front()), " to ", describe(in.back()));
        return in[0];
    }

    Shape operator()(const op::Upsample& upsample) const {
        if (upsample.factor < 1 || upsample.factor > max_window) fail("cannot upsample by ", upsample.factor);
        return {in[0].channels, in[0].height * upsample.factor, in[0].width * upsample.factor};
    }

    Shape operator()(const op::Concat& /*concat*/) const {
        Shape out{0, in[0].height, in[0].width};
        for (const Shape& part : in) {
            if (part.height != out.height || part.width != out.width) {
                fail("cannot join ", describe(in[0]), " and ", describe(part),
                     "; the input size must suit the strides, usually a multiple of 32");
            }
            out.channels += part.channels;
            check_size(out);
        }
        return out;
    }

    Shape operator()(const op::Slice& slice) const {
        if (slice.first < 0 || slice.count < 1 || slice.count > in[0].channels - slice.first)
            fail("it takes channels that ", describe(in[0]), " lacks");
        return {slice.count, in[0].height, in[0].width};
    }

    Shape operator()(const op::Rearrange& rearrange) const { return rearrange.shape; }

    Shape operator()(const op::Attention& attention) const {
        if (attention.key_size > max_key_size || attention.value_size > max_value_size)
            fail("its attention heads are too wide");
        if (attention.areas < 1 || in[0].pixels() % attention.areas != 0)
            fail("its attention cannot divide this input size into ", attention.areas, " areas");
        return {attention.heads * attention.value_size, in[0].height, in[0].width};
    }
};

}  // namespace

void check_size(const Shape& shape) {
    if (std::min({shape.channels, shape.height, shape.width}) < 1) fail("a tensor of ", describe(shape), " is empty");
    if (shape.channels > max_channels || std::max(shape.height, shape.width) > max_image_side ||
        shape.elements() > max_elements) {
        fail("a tensor of ", describe(shape), " is past the limits of ", max_image_side, " pixels a side, ",
             max_channels, " channels and ", max_elements, " values");
    }
}

TensorId Graph::add(Operation operation, std::vector<TensorId> inputs) {
    if (nodes.size() == max_nodes) fail("the network has more than ", max_nodes, " layers");
    if (inputs.empty() != nodes.empty()) fail("it has no input");
    std::vector<Shape> shapes;
    shapes.reserve(inputs.size());
    for (const TensorId input : inputs) shapes.push_back(shape(input));
    const Shape out = std::visit(ShapeRule{shapes}, operation);
    check_size(out);
    nodes.push_back({std::move(operation), std::move(inputs), out});
    return static_cast<TensorId>(nodes.size()) - 1;
}

std::int64_t Graph::weight_count(const Node& conv) const {
    const auto& details = std::get<op::Conv>(conv.operation);
    return std::int64_t{details.filters} * (shape(conv.inputs[0]).channels / details.groups) * details.window.size *
           details.window.size;
}

}  // namespace followspot
