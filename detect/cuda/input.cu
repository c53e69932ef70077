#include "detect/cuda/device.cuh"
#include "detect/cuda/frame_kernels.h"

namespace followspot {
namespace {

constexpr int threads = 256;

__device__ __forceinline__ std::array<int, 3> rgb_at(const FrameArgs& frame, int x, int y) {
    if (frame.is_yuv) return frame.yuv.rgb_at(frame.pixels, x, y);
    const std::uint8_t* pixel = frame.pixels + y * frame.stride_bytes + x * frame.channels;
    const int step = frame.channels / 3;
    return {pixel[0], pixel[step], pixel[2 * step]};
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
        const std::array corners{rgb_at(frame, across.first, down.first), rgb_at(frame, across.second, down.first),
                                 rgb_at(frame, across.first, down.second), rgb_at(frame, across.second, down.second)};
#pragma unroll
        for (int i = 0; i < 3; ++i) {
            const auto row = [&](int left, int weight) {
                const int blend =
                    corners[left][i] * (Taps::whole - across.weight) + corners[left + 1][i] * across.weight;
                return (weight * (blend >> 4)) >> 16;
            };
            rgb[i] = (row(0, Taps::whole - down.weight) + row(2, down.weight) + 2) >> 2;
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
