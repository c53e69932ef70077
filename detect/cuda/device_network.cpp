#include "detect/cuda/device_network.h"

#include <cuda_fp16.h>

#include <algorithm>
#include <thread>

#include "core/error.h"

namespace followspot {
namespace {

constexpr int constant_alignment = 256;
constexpr float largest_half = 65504;

bool is_depthwise(const op::Conv& conv, int channels) {
    return conv.groups == channels && conv.filters == channels;
}

std::size_t weight_count(const op::Conv& conv, int channels) {
    if (is_depthwise(conv, channels)) return conv.window.size * conv.window.size * round_up(channels, chunk);
    return static_cast<std::size_t>(round_up(conv.filters, filter_padding)) *
           ConvOrder(conv.window.size, channels).steps() * conv_step;
}

/// Other grouped convolutions are rare, and run as dense ones with zeros between the groups.
template <typename T>
std::vector<T> packed_weights(const op::Conv& conv, int channels) {
    constexpr float largest = std::is_same_v<T, __half> ? largest_half : std::numeric_limits<float>::max();
    std::vector<T> packed(weight_count(conv, channels), T(0.0F));
    const ConvOrder order(conv.window.size, channels);
    const bool depthwise = is_depthwise(conv, channels);
    const int group_channels = channels / conv.groups,
              step_elements = round_up(conv.filters, filter_padding) * conv_step;
    const auto pack_filter = [&](int filter) {
        auto weight = conv.weights.begin() + filter * group_channels * order.taps;
        const int first = filter / (conv.filters / conv.groups) * group_channels;
        for (int channel = first; channel < first + group_channels; ++channel) {
            for (int tap = 0, index = order.index(0, channel); tap < order.taps; ++tap, index += order.run * chunk) {
                const int in_step = std::is_same_v<T, __half>
                                        ? swizzled_chunk(filter, index / chunk) * chunk + index % chunk
                                        : index % conv_step;
                const int place = depthwise ? tap * round_up(channels, chunk) + filter
                                            : index / conv_step * step_elements + filter * conv_step + in_step;
                packed[place] = T(std::clamp(*weight++, -largest, largest));
            }
        }
    };
    // Packing is most of a large model's loading time.
    const int shares = conv.weights.size() > 1 << 18 ? 4 : 1;
    std::vector<std::jthread> packers(shares);
    for (int share = 0; share < shares; ++share) {
        packers[share] = std::jthread([&, share] {
            for (int filter = conv.filters * share / shares; filter < conv.filters * (share + 1) / shares; ++filter)
                pack_filter(filter);
        });
    }
    packers.clear();
    return packed;
}

std::size_t fragment_count(const op::Conv& conv, int channels) {
    return conv.window.size == 1 && conv.groups == 1 && channels % conv_step == 0 ? weight_count(conv, channels) : 0;
}

std::vector<__half> packed_fragments(const op::Conv& conv, int channels) {
    std::vector<__half> packed(fragment_count(conv, channels), __half(0.0F));
    for (int filter = 0; filter < conv.filters; ++filter) {
        for (int channel = 0; channel < channels; ++channel) {
            const int thread = filter % 8 * 4 + channel % 8 / 2, pair = channel / 8 % 2 * 2 + filter / 8 % 2;
            packed[(fragment_index(filter, channel, channels) + thread) * chunk + pair * 2 + channel % 2] =
                __half(std::clamp(conv.weights[filter * channels + channel], -largest_half, largest_half));
        }
    }
    return packed;
}

std::vector<std::int32_t> packed_sources(const op::Rearrange& rearrange, const DeviceTensor& in) {
    const int in_pixels = in.height * in.width, padded = round_up(rearrange.shape.channels, chunk);
    const std::int64_t pixels = rearrange.shape.pixels();
    std::vector<std::int32_t> packed(pixels * padded);
    for (std::int64_t i = 0; i < std::ssize(rearrange.source); ++i) {
        packed[i % pixels * padded + i / pixels] =
            rearrange.source[i] % in_pixels * in.pitch + rearrange.source[i] / in_pixels;
    }
    return packed;
}

std::size_t constant_bytes(const Graph& graph, std::size_t element_bytes) {
    std::size_t bytes = 0;
    for (const Node& node : graph.nodes) {
        if (const auto* conv = std::get_if<op::Conv>(&node.operation)) {
            const int channels = graph.shape(node.inputs[0]).channels;
            if (element_bytes == sizeof(__half)) bytes += fragment_count(*conv, channels) * element_bytes;
            bytes +=
                weight_count(*conv, channels) * element_bytes + round_up(conv->filters, filter_padding) * sizeof(float);
        } else if (std::holds_alternative<op::Rearrange>(node.operation)) {
            bytes += node.shape.pixels() * round_up(node.shape.channels, chunk) * sizeof(std::int32_t);
        }
        bytes += 3 * std::size_t{constant_alignment};
    }
    return bytes;
}

void set_parameters(const Operation& operation, LayerArgs& args) {
    const auto set_window = [&](const Window& window) {
        args.size = window.size;
        args.stride = window.stride;
        args.pad = window.pad_before;
        args.dilation = window.dilation;
    };
    if (const auto* conv = std::get_if<op::Conv>(&operation)) {
        set_window(conv->window);
        args.activation = conv->activation;
    } else if (const auto* pool = std::get_if<op::Pool>(&operation)) {
        set_window(pool->window);
    } else if (const auto* sum = std::get_if<op::Sum>(&operation)) {
        args.activation = sum->activation;
    } else if (const auto* upsample = std::get_if<op::Upsample>(&operation)) {
        args.stride = upsample->factor;
    }
}

}  // namespace

struct DeviceNetwork::Constants {
    struct OfStep {
        const void* weights = nullptr;
        const float* bias = nullptr;
        const void* fragments = nullptr;
    };

    DeviceMemory memory;
    std::vector<OfStep> steps;
};

DeviceNetwork::DeviceNetwork(const Graph& graph, const std::vector<TensorId>& outputs, const Queue& queue,
                             SharedParts& shared)
    : graph_(graph),
      plan_(make_plan(graph, outputs)),
      element_bytes_(queue.half ? sizeof(__half) : sizeof(float)),
      arena_(allocate_device(plan_.arena_elements * element_bytes_)) {
    int device = 0;
    check(cudaGetDevice(&device), "asking for the GPU");
    key_ = text("weights ", &graph, ' ', element_bytes_, ' ', device);
    constants_ = shared.get<Constants>(key_, [&] { return upload_constants(queue.stream); });
    for (const Step& step : plan_.steps) {
        LayerArgs args{view(step.in), view(step.out), view(step.addend)};
        args.addend_is_old = step.after.size() == 1 && plan_.steps[step.after[0]].out.buffer != step.addend.buffer;
        args.pixels = {0, args.out.height * args.out.width};
        set_parameters(graph.nodes[step.node].operation, args);
        args.weights = constants_->steps[args_.size()].weights;
        args.bias = constants_->steps[args_.size()].bias;
        args.fragments = constants_->steps[args_.size()].fragments;
        args_.push_back(args);
    }
}

std::shared_ptr<const DeviceNetwork::Constants> DeviceNetwork::upload_constants(cudaStream_t stream) const {
    auto constants = std::make_shared<Constants>(Constants{allocate_device(constant_bytes(graph_, element_bytes_))});
    std::size_t used = 0;
    const auto upload = [&]<typename T>(const std::vector<T>& values) {
        auto* place = reinterpret_cast<T*>(static_cast<char*>(constants->memory.get()) + used);
        // From pageable memory the call returns only when it has taken the values.
        check(cudaMemcpyAsync(place, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice, stream),
              "uploading weights");
        used += (values.size() * sizeof(T) + constant_alignment - 1) / constant_alignment * constant_alignment;
        return place;
    };
    for (const Step& step : plan_.steps) {
        Constants::OfStep& own = constants->steps.emplace_back();
        const Operation& operation = graph_.nodes[step.node].operation;
        const DeviceTensor in = view(step.in);
        if (const auto* rearrange = std::get_if<op::Rearrange>(&operation))
            own.weights = upload(packed_sources(*rearrange, in));
        const auto* conv = std::get_if<op::Conv>(&operation);
        if (conv == nullptr) continue;
        if (element_bytes_ == sizeof(__half)) {
            if (fragment_count(*conv, in.channels) > 0) own.fragments = upload(packed_fragments(*conv, in.channels));
            own.weights = upload(packed_weights<__half>(*conv, in.channels));
        } else {
            own.weights = upload(packed_weights<float>(*conv, in.channels));
        }
        std::vector<float> bias = conv->bias;
        bias.resize(round_up(conv->filters, filter_padding));
        own.bias = upload(bias);
    }
    synchronise(stream);
    return constants;
}

void DeviceNetwork::clear(cudaStream_t stream) const {
    check(cudaMemsetAsync(arena_.get(), 0, plan_.arena_elements * element_bytes_, stream), "clearing memory");
}

DeviceTensor DeviceNetwork::view(const Region& region) const {
    if (region.buffer < 0) return {};
    const Buffer& buffer = plan_.buffers[region.buffer];
    return {static_cast<char*>(arena_.get()) + (buffer.offset + region.first) * element_bytes_, buffer.shape.channels,
            region.channels, buffer.shape.height, buffer.shape.width};
}

bool DeviceNetwork::is_dense(std::size_t step) const {
    const auto* conv = std::get_if<op::Conv>(&graph_.nodes[plan_.steps[step].node].operation);
    return conv != nullptr && !is_depthwise(*conv, args_[step].in.channels);
}

std::string DeviceNetwork::describe(std::size_t step) const {
    constexpr std::array kinds{"input", "depthwise", "pool",      "sum",      "upsample",
                               "copy",  "copy",      "rearrange", "attention"};
    static_assert(kinds.size() == std::variant_size_v<Operation>);
    const LayerArgs& layer = args_[step];
    // Steps that are described alike share a kernel, so an unusual window must show.
    const bool is_usual = layer.dilation == 1 && layer.pad == layer.size / 2 &&
                          layer.out.width == divide_up(layer.in.width, layer.stride);
    const std::string window = is_dense(step) && !is_usual
                                   ? text(" from ", layer.in.width, ", pad ", layer.pad, ", dilation ", layer.dilation)
                                   : "";
    return text(is_dense(step) ? "conv" : kinds.at(graph_.nodes[plan_.steps[step].node].operation.index()), " ",
                layer.size, "x", layer.size, "/", layer.stride, " ", layer.in.channels, ">", layer.out.channels, " at ",
                layer.out.width, "x", layer.out.height, window, layer.addend.data != nullptr ? " +" : "");
}

void DeviceNetwork::launch_step(const Queue& queue, std::size_t step, PixelRange pixels, ConvChoice choice) const {
    LayerArgs layer = args_[step];
    layer.pixels = pixels;
    const Operation& operation = graph_.nodes[plan_.steps[step].node].operation;
    if (is_dense(step)) {
        queue.half ? launch_conv_half(queue, layer, choice) : launch_conv_float(queue, layer);
    } else if (std::holds_alternative<op::Conv>(operation)) {
        launch_depthwise(queue, layer);
    } else if (const auto* pool = std::get_if<op::Pool>(&operation)) {
        launch_pool(queue, layer, pool->average);
    } else if (const auto* attention = std::get_if<op::Attention>(&operation)) {
        launch_attention(queue, layer, attention->heads, attention->scale, attention->areas);
    } else if (std::holds_alternative<op::Rearrange>(operation)) {
        launch_rearrange(queue, layer);
    } else {
        launch_sum(queue, layer);
    }
}

std::vector<float> DeviceNetwork::download(TensorId id, cudaStream_t stream) const {
    const DeviceTensor source = tensor(id);
    const std::size_t pixels = graph_.shape(id).pixels(), row_bytes = source.channels * element_bytes_;
    const auto fetch = [&]<typename T>(std::vector<T> rows) {
        check(cudaMemcpy2DAsync(rows.data(), row_bytes, source.data, source.pitch * element_bytes_, row_bytes, pixels,
                                cudaMemcpyDeviceToHost, stream),
              "reading a tensor");
        synchronise(stream);
        std::vector<float> values(rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i)
            values[i % source.channels * pixels + i / source.channels] = static_cast<float>(rows[i]);
        return values;
    };
    const std::size_t count = pixels * source.channels;
    return element_bytes_ == sizeof(__half) ? fetch(std::vector<__half>(count)) : fetch(std::vector<float>(count));
}

}  // namespace followspot
