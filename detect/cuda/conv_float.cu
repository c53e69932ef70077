// The dense convolution in FP32, for cards without tensor cores.

#include "detect/cuda/conv_gather.cuh"

namespace followspot {
namespace {

constexpr int tile_pixels = 64, tile_filters = 64;
constexpr int tile_depth = 2 * chunk;
constexpr int pixels_per_thread = 4;
constexpr int threads = tile_pixels / pixels_per_thread * tile_filters / chunk;

__global__ void __launch_bounds__(threads) conv_float_kernel(const LayerArgs args, const ConvGather gather) {
    __shared__ __align__(16) float inputs[tile_depth][tile_pixels], weights[tile_depth][tile_filters];
    const int first_pixel = args.pixels.begin + blockIdx.x * tile_pixels, first_filter = blockIdx.y * tile_filters;
    const int row = threadIdx.x % tile_pixels, column = threadIdx.x / tile_pixels;
    const int own_pixel = threadIdx.x / (tile_filters / chunk) * pixels_per_thread,
              own_filter = threadIdx.x % (tile_filters / chunk) * chunk;
    const GatherPart origin = gather.of_pixel(args, first_pixel + row);
    const float* filter = static_cast<const float*>(args.weights) + (first_filter + row) * conv_step;
    const int step_elements = round_up(args.out.channels, filter_padding) * conv_step;
    await_inputs();

    Lanes sums[pixels_per_thread] = {};
    for (int index = column; index < gather.chunks + column; index += tile_depth / chunk) {
        const GatherPart part = gather.of_chunk(args, index);
        const Packed<float> input = ConvGather::is_inside(origin, part)
                                        ? load_packed(element<float>(args.in, 0, origin.offset + part.offset))
                                        : Packed<float>{};
        const Packed<float> weight =
            load_packed(filter + index * chunk / conv_step * step_elements + index * chunk % conv_step);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < chunk; ++i) {
            inputs[column * chunk + i][row] = input.values[i];
            weights[column * chunk + i][row] = weight.values[i];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < tile_depth; ++k) {
            const Packed<float> across = load_packed(&weights[k][own_filter]);
#pragma unroll
            for (int p = 0; p < pixels_per_thread; ++p)
                sums[p].each([&](float sum, int i) { return sum + inputs[k][own_pixel + p] * across.values[i]; });
        }
    }

    const int channel = first_filter + own_filter;
#pragma unroll
    for (int p = 0; p < pixels_per_thread; ++p) {
        const int pixel = first_pixel + own_pixel + p;
        if (pixel >= args.pixels.end || channel >= args.out.channels) continue;
        sums[p].add(load_packed(args.bias + channel));
        finish_conv(args, sums[p], load_addend<float>(args, pixel, channel), pixel, channel);
    }
}

}  // namespace

void launch_conv_float(const Queue& queue, const LayerArgs& args) {
    const dim3 blocks(divide_up(args.pixels.end - args.pixels.begin, tile_pixels),
                      divide_up(args.out.channels, tile_filters));
    launch(queue, conv_float_kernel, {blocks, threads}, args, ConvGather(args));
}

}  // namespace followspot
