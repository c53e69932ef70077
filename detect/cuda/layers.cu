// Layers in which a thread makes one chunk of one pixel.

#include "detect/cuda/device.cuh"

namespace followspot {
namespace {

constexpr int threads = 128;

struct Spot {
    int pixel, x, y, channel;
};

/// Which part of the output a thread makes.
struct Spots {
    Divisor per_pixel, width;
    int channel_step;

    Spots(const LayerArgs& args, int step)
        : per_pixel(divide_up(args.out.channels, step)), width(args.out.width), channel_step(step) {}

    LaunchShape shape(const LayerArgs& args) const {
        return {dim3(divide_up((args.pixels.end - args.pixels.begin) * per_pixel.value, threads)), threads};
    }

    __device__ __forceinline__ Spot own(const LayerArgs& args) const {
        int index = blockIdx.x * threads + threadIdx.x;
        const int pixel = args.pixels.begin + per_pixel.take_from(index);
        int x = pixel;
        const int y = width.take_from(x);
        return {pixel, x, y, index * channel_step};
    }
};

template <typename T>
__device__ __forceinline__ const T* tap_address(const LayerArgs& args, const Spot& spot, int row, int column) {
    const int x = spot.x * args.stride - args.pad + column * args.dilation,
              y = spot.y * args.stride - args.pad + row * args.dilation;
    const bool inside = static_cast<unsigned>(x) < static_cast<unsigned>(args.in.width) &&
                        static_cast<unsigned>(y) < static_cast<unsigned>(args.in.height);
    return inside ? element<T>(args.in, y * args.in.width + x, spot.channel) : nullptr;
}

template <typename T>
__device__ __forceinline__ Packed<T> load_or_zero(const T* address) {
    return address ? load_packed(address) : Packed<T>{};
}

template <typename T>
__device__ __forceinline__ void multiply_into(Lanes& sum, const Packed<T>& input, const Packed<T>& weight) {
    sum.each([&](float total, int i) {
        return total + static_cast<float>(input.values[i]) * static_cast<float>(weight.values[i]);
    });
}

/// With a `size` known here, the weights are in registers before the input is ready and all loads go out together.
template <typename T, int size>
__global__ void __launch_bounds__(threads) depthwise_kernel(const LayerArgs args, const Spots spots) {
    const Spot spot = spots.own(args);
    const auto weight_of = [&](int tap) {
        return load_packed(static_cast<const T*>(args.weights) + tap * spots.per_pixel.value * chunk + spot.channel);
    };
    Packed<T> weights[size == 0 ? 1 : size * size];
#pragma unroll
    for (int tap = 0; tap < size * size; ++tap) weights[tap] = weight_of(tap);
    Lanes sum{};
    sum.add(load_packed(args.bias + spot.channel));
    await_inputs();
    if (spot.pixel >= args.pixels.end) return;

    const Packed<T> addend = load_addend<T>(args, spot.pixel, spot.channel);
    if constexpr (size > 0) {
        Packed<T> inputs[size * size];
#pragma unroll
        for (int tap = 0; tap < size * size; ++tap)
            inputs[tap] = load_or_zero(tap_address<T>(args, spot, tap / size, tap % size));
#pragma unroll
        for (int tap = 0; tap < size * size; ++tap) multiply_into(sum, inputs[tap], weights[tap]);
    } else {
        for (int row = 0; row < args.size; ++row) {
#pragma unroll 7
            for (int column = 0; column < args.size; ++column)
                multiply_into(sum, load_or_zero(tap_address<T>(args, spot, row, column)),
                              weight_of(row * args.size + column));
        }
    }
    finish_conv(args, sum, addend, spot.pixel, spot.channel);
}

/// A tap outside the image is moved to its edge, which leaves a maximum as it is and the loop free of branches.
template <typename T, int known_size>
__global__ void __launch_bounds__(threads) pool_kernel(const LayerArgs args, const Spots spots, bool average) {
    const Spot spot = spots.own(args);
    await_inputs();
    if (spot.pixel >= args.pixels.end) return;
    const int size = known_size > 0 ? known_size : args.size;
    Lanes result;
    result.each([&](float, int) { return average ? 0 : -INFINITY; });
#pragma unroll 5
    for (int row = 0; row < size; ++row) {
#pragma unroll 5
        for (int column = 0; column < size; ++column) {
            const int x = spot.x * args.stride - args.pad + column, y = spot.y * args.stride - args.pad + row;
            const int edge_x = min(max(x, 0), args.in.width - 1), edge_y = min(max(y, 0), args.in.height - 1);
            const Packed<T> input = load_packed(element<T>(args.in, edge_y * args.in.width + edge_x, spot.channel));
            if (known_size == 0 && average) {
                const float share = x == edge_x && y == edge_y ? 1.0F / (size * size) : 0;
                result.each([&](float sum, int i) { return sum + share * static_cast<float>(input.values[i]); });
            } else {
                result.each([&](float best, int i) { return fmaxf(best, static_cast<float>(input.values[i])); });
            }
        }
    }
    result.store(element<T>(args.out, spot.pixel, spot.channel));
}

template <typename T>
__global__ void __launch_bounds__(threads) sum_kernel(const LayerArgs args, const Spots spots) {
    const Spot spot = spots.own(args);
    const int source = spot.y / args.stride * args.in.width + spot.x / args.stride;
    await_inputs();
    if (spot.pixel >= args.pixels.end) return;
    if (spots.channel_step == 1) {
        *element<T>(args.out, spot.pixel, spot.channel) = *element<T>(args.in, source, spot.channel);
        return;
    }
    Lanes sum{};
    sum.add(load_packed(element<T>(args.in, source, spot.channel)));
    sum.add(load_addend<T>(args, spot.pixel, spot.channel));
    sum.activate(args.activation);
    sum.store(element<T>(args.out, spot.pixel, spot.channel));
}

template <typename T>
__global__ void __launch_bounds__(threads) rearrange_kernel(const LayerArgs args, const Spots spots) {
    const Spot spot = spots.own(args);
    const bool wanted = spot.pixel < args.pixels.end;
    const Packed<int> sources = load_or_zero(wanted ? static_cast<const int*>(args.weights) +
                                                          spot.pixel * spots.per_pixel.value * chunk + spot.channel
                                                    : nullptr);
    await_inputs();
    if (!wanted) return;
    Lanes result;
    result.each(
        [&](float, int i) { return static_cast<float>(static_cast<const T*>(args.in.data)[sources.values[i]]); });
    result.store(element<T>(args.out, spot.pixel, spot.channel));
}

template <typename Kernel, typename... Extra>
void launch_spots(const Queue& queue, Kernel kernel, const LayerArgs& args, int channel_step, Extra... extra) {
    const Spots spots(args, channel_step);
    launch(queue, kernel, spots.shape(args), args, spots, extra...);
}

}  // namespace

void launch_depthwise(const Queue& queue, const LayerArgs& args) {
    with_element_type(queue, [&]<typename T>(T) {
        const auto kernel = args.size == 3 ? depthwise_kernel<T, 3> : depthwise_kernel<T, 0>;
        launch_spots(queue, args.size == 5 && queue.half ? depthwise_kernel<__half, 5> : kernel, args, chunk);
    });
}

void launch_pool(const Queue& queue, const LayerArgs& args, bool average) {
    with_element_type(queue, [&]<typename T>(T) {
        launch_spots(queue, args.size == 5 && !average ? pool_kernel<T, 5> : pool_kernel<T, 0>, args, chunk, average);
    });
}

void launch_sum(const Queue& queue, const LayerArgs& args) {
    with_element_type(queue, [&]<typename T>(T) {
        const auto aligned = [](const DeviceTensor& tensor) {
            return reinterpret_cast<std::uintptr_t>(tensor.data) % sizeof(Packed<T>) == 0;
        };
        // A copy of a part-filled chunk must not touch the rest of it, which belongs to the next part of a concat.
        const bool plain_copy = args.addend.data == nullptr && args.activation.is_none();
        const bool whole_chunks =
            !plain_copy || (aligned(args.in) && aligned(args.out) && args.out.channels % chunk == 0);
        launch_spots(queue, sum_kernel<T>, args, whole_chunks ? chunk : 1);
    });
}

void launch_rearrange(const Queue& queue, const LayerArgs& args) {
    with_element_type(queue, [&]<typename T>(T) { launch_spots(queue, rearrange_kernel<T>, args, chunk); });
}

}  // namespace followspot
