#include "detect/cuda/device.cuh"
#include "detect/cuda/frame_kernels.h"

namespace followspot {
namespace {

constexpr int threads = 256;
constexpr int weight_one = 2048;  // OpenCV's bilinear weights have 11 bits.

struct Taps {
    int first, second, weight;
};

__device__ Taps taps_for(int index, int length, int source_length) {
    // The exact position is ((2 index + 1) source_length - length) / (2 length).
    const int twice = max(0, (2 * index + 1) * source_length - length), first = twice / (2 * length);
    return {first, min(first + 1, source_length - 1),
            __float2int_rn(static_cast<float>(twice % (2 * length)) / (2 * length) * weight_one)};
}

template <typename T>
__global__ void __launch_bounds__(threads) input_kernel(const InputArgs args) {
    await_inputs();
    const FrameArgs frame = *args.frame;
    if (blockIdx.x == 0 && args.pixels.begin == 0) {
        DecodeState& state = *args.state;
        for (int i = threadIdx.x; i < DecodeState::digits << DecodeState::digit_bits; i += threads)
            (&state.histograms[0][0])[i] = 0;
        if (threadIdx.x == 0) {
            state.frame = frame;
            state.found = state.above_cut = state.at_cut = 0;
        }
    }
    const int pixel = args.pixels.begin + blockIdx.x * threads + threadIdx.x;
    if (pixel >= args.pixels.end) return;

    const Fit& fit = frame.fit;
    const int x = pixel % args.out.width - fit.x, y = pixel / args.out.width - fit.y;
    int rgb[3] = {args.padding, args.padding, args.padding};
    if (x >= 0 && x < fit.width && y >= 0 && y < fit.height) {
        const Taps across = taps_for(x, fit.width, fit.image_width), down = taps_for(y, fit.height, fit.image_height);
#pragma unroll
        for (int i = 0; i < 3; ++i) {
            const auto row = [&](int index, int weight) {
                const std::uint8_t* start = frame.pixels + index * frame.stride_bytes + (frame.channels == 3 ? i : 0);
                const int blend = start[across.first * frame.channels] * (weight_one - across.weight) +
                                  start[across.second * frame.channels] * across.weight;
                return (weight * (blend >> 4)) >> 16;
            };
            rgb[i] = (row(down.first, weight_one - down.weight) + row(down.second, down.weight) + 2) >> 2;
        }
    }
    Lanes result{};
    if (args.out.channels == 1) {
        result.values[0] = rintf(0.299F * rgb[0] + 0.587F * rgb[1] + 0.114F * rgb[2]) * args.scale;
    } else {
#pragma unroll
        for (int i = 0; i < 3; ++i) result.values[i] = (args.bgr ? rgb[2 - i] : rgb[i]) * args.scale;
    }
    result.store(element<T>(args.out, pixel, 0));
}

}  // namespace

void launch_input(const Queue& queue, const InputArgs& args) {
    with_element_type(queue, [&]<typename T>(T) {
        launch(queue, input_kernel<T>, {dim3(divide_up(args.pixels.end - args.pixels.begin, threads)), threads}, args);
    });
}

}  // namespace followspot
