// The 3x3 convolutions at the start of a network, which have many pixels and few channels. Each warp reads its pixels
// straight into the product's fragments, and L1 serves the window's other taps. The filters are dealt out so that a
// thread ends with whole chunks of them.

#include <algorithm>
#include <array>

#include "detect/cuda/device.cuh"
#include "detect/cuda/tensor_core.cuh"

namespace followspot {
namespace {

constexpr int size = 3, taps = size * size;
/// A warp makes two products' rows, so a thread has four pixels.
constexpr int threads = 128, rounds = 2, pixels = threads / 32 * 16 * rounds;
constexpr int image_channels = 4, image_filters = 4 * chunk, image_blocks = 4;
constexpr int narrow_chunks = 4, narrow_filters = 8 * chunk;

/// A bit for each row, or column, of a window that lies outside the image.
__device__ __forceinline__ unsigned bits_outside(int first, int length) {
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < size; ++i) bits |= (static_cast<unsigned>(first + i) >= static_cast<unsigned>(length)) << i;
    return bits;
}

/// Where a pixel's window lies in the input. A tap may be read if it shares no bit with `outside`.
struct Window {
    const __half* corner;
    unsigned outside;

    Window() = default;
    __device__ __forceinline__ Window(const LayerArgs& args, const Divisor& width, int pixel) {
        const int top = width.take_from(pixel) * args.stride - args.pad, left = pixel * args.stride - args.pad;
        corner = static_cast<const __half*>(args.in.data) + (top * args.in.width + left) * args.in.pitch;
        outside = bits_outside(top, args.in.height) | 1U << size | bits_outside(left, args.in.width) << (size + 1);
    }

    /// Also for the taps that fill up the last product, which are never read.
    static __device__ __forceinline__ unsigned bits_of(int tap) {
        return 1U << tap / size | 1U << (size + 1 + tap % size);
    }
    static __device__ __forceinline__ int offset_of(int tap, const LayerArgs& args) {
        return (tap / size * args.in.width + tap % size) * args.in.pitch;
    }
};

/// The weights that this thread's column of the nth product has for one chunk of the inputs.
__device__ __forceinline__ const __half* weights_of(const LayerArgs& args, int first_filter, int n, int input_chunk) {
    const int column = threadIdx.x % 32 / 4,
              filter = first_filter + (n / 4 * 4 + column / 2) * chunk + n % 4 * 2 + column % 2;
    const int step_elements = round_up(args.out.channels, filter_padding) * conv_step;
    return static_cast<const __half*>(args.weights) + (input_chunk / row_chunks * step_elements + filter * conv_step +
                                                       swizzled_chunk(filter, input_chunk) * chunk);
}

/// For an image of up to four channels, where the other variants would multiply mostly padding. The weights stay in
/// registers.
__global__ void __launch_bounds__(threads, image_blocks) image_kernel(const LayerArgs args, const Divisor width) {
    constexpr int products = divide_up(taps * image_channels, 16);
    // Of each product's four taps, a thread takes two channels of one among the first two, and of one among the others.
    const int lane = threadIdx.x % 32, row = lane / 4, channel = lane % 2 * 2;
    const auto tap_of = [&](int product, int half) { return 4 * product + 2 * half + lane % 4 / 2; };

    const int first_filter = blockIdx.y * image_filters, own_filter = first_filter + lane % 4 * chunk;
    unsigned weights[products][2][chunk / 2];
#pragma unroll
    for (int i = 0; i < 2 * products; ++i) {
#pragma unroll
        for (int n = 0; n < chunk / 2; ++n)
            weights[i / 2][i % 2][n] =
                *reinterpret_cast<const unsigned*>(weights_of(args, first_filter, n, tap_of(i / 2, i % 2)) + channel);
    }
    const Packed<float> bias = load_packed(args.bias + own_filter);

    // Only the first half of the last product has any taps.
    constexpr int loads = 2 * products - 1;
    int offsets[loads];
    unsigned tap_bits[loads];
#pragma unroll
    for (int i = 0; i < loads; ++i) {
        offsets[i] = Window::offset_of(tap_of(i / 2, i % 2), args) + channel;
        tap_bits[i] = Window::bits_of(tap_of(i / 2, i % 2));
    }

    await_inputs();
#pragma unroll 1
    for (int first_pixel = args.pixels.begin + blockIdx.x * pixels + threadIdx.x / 32 * 16 * rounds;
         first_pixel < args.pixels.end; first_pixel += gridDim.x * pixels) {
        unsigned inputs[rounds][products][4] = {};
#pragma unroll
        for (int eighth = 0; eighth < 2 * rounds; ++eighth) {
            const Window window(args, width, first_pixel + 8 * eighth + row);
#pragma unroll
            for (int i = 0; i < loads; ++i) {
                if ((window.outside & tap_bits[i]) == 0)
                    inputs[eighth / 2][i / 2][i % 2 * 2 + eighth % 2] =
                        *reinterpret_cast<const unsigned*>(window.corner + offsets[i]);
            }
        }

        Lanes results[2 * rounds];
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
#pragma unroll
            for (int n = 0; n < chunk / 2; ++n) {
                float sums[1][4]{
                    {bias.values[2 * n], bias.values[2 * n + 1], bias.values[2 * n], bias.values[2 * n + 1]}};
#pragma unroll
                for (int i = 0; i < products; ++i)
                    multiply_add(sums, inputs[round][i], weights[i][0][n], weights[i][1][n]);
#pragma unroll
                for (int i = 0; i < 4; ++i) results[2 * round + i / 2].values[2 * n + i % 2] = sums[0][i];
            }
        }
        activate(args.activation, [&](auto function) {
#pragma unroll
            for (Lanes& result : results) result.each(function);
        });
#pragma unroll
        for (int eighth = 0; eighth < 2 * rounds; ++eighth) {
            if (const int pixel = first_pixel + 8 * eighth + row;
                pixel < args.pixels.end && own_filter < args.out.channels)
                results[eighth].store(element<__half>(args.out, pixel, own_filter));
        }
    }
}

/// For four chunks of channels. A thread takes one chunk of each of its pixels, which serves two products.
__global__ void __launch_bounds__(threads, 3) narrow_kernel(const LayerArgs args, const Divisor width) {
    constexpr int columns = narrow_filters / 8, halves = columns / 4;
    __shared__ uint4 weights[taps * columns][32];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, own_chunk = lane % 4;
    const int first_filter = blockIdx.y * narrow_filters, own_filter = first_filter + own_chunk * chunk;
#pragma unroll 6
    for (int i = warp; i < taps * columns; i += threads / 32)
        copy_async<false>(__cvta_generic_to_shared(&weights[i][lane]),
                          weights_of(args, first_filter, i % columns, i / columns * narrow_chunks + own_chunk));
    commit_copies();

    float sums[rounds][columns][4];
#pragma unroll
    for (int n = 0; n < columns; ++n) {
        const float2 bias = *reinterpret_cast<const float2*>(args.bias + own_filter + n / 4 * 4 * chunk + n % 4 * 2);
#pragma unroll
        for (auto& round : sums) {
            round[n][0] = round[n][2] = bias.x;
            round[n][1] = round[n][3] = bias.y;
        }
    }
    const int first_pixel = args.pixels.begin + blockIdx.x * pixels + warp * 16 * rounds + lane / 4;
    Window windows[2 * rounds];
#pragma unroll
    for (int eighth = 0; eighth < 2 * rounds; ++eighth) windows[eighth] = {args, width, first_pixel + 8 * eighth};
    await_copies<0>();
    __syncthreads();

    await_inputs();
#pragma unroll
    for (int tap = 0; tap < taps; ++tap) {
        uint4 inputs[2 * rounds] = {};
#pragma unroll
        for (int eighth = 0; eighth < 2 * rounds; ++eighth) {
            if ((windows[eighth].outside & Window::bits_of(tap)) == 0)
                inputs[eighth] = *reinterpret_cast<const uint4*>(windows[eighth].corner +
                                                                 (Window::offset_of(tap, args) + own_chunk * chunk));
        }
#pragma unroll
        for (int n = 0; n < columns; ++n) {
            const uint4 b = weights[tap * columns + n][lane];
#pragma unroll
            for (int round = 0; round < rounds; ++round) {
                const uint4 &upper = inputs[2 * round], &lower = inputs[2 * round + 1];
                multiply_add(&sums[round][n], {upper.x, lower.x, upper.y, lower.y}, b.x, b.y);
                multiply_add(&sums[round][n], {upper.z, lower.z, upper.w, lower.w}, b.z, b.w);
            }
        }
    }

    Lanes results[2 * rounds * halves];
    Packed<__half> addends[2 * rounds * halves];
    const auto pixel_of = [&](int i) { return first_pixel + 8 * (i / halves); };
    const auto filter_of = [&](int i) { return own_filter + i % halves * 4 * chunk; };
    const auto exists = [&](int i) { return pixel_of(i) < args.pixels.end && filter_of(i) < args.out.channels; };
#pragma unroll
    for (int i = 0; i < 2 * rounds * halves; ++i) {
        addends[i] = exists(i) ? load_addend<__half>(args, pixel_of(i), filter_of(i)) : Packed<__half>{};
        results[i].each(
            [&](float, int k) { return sums[i / halves / 2][i % halves * 4 + k / 2][i / halves % 2 * 2 + k % 2]; });
    }
    activate(args.activation, [&](auto function) {
#pragma unroll
        for (Lanes& result : results) result.each(function);
    });
#pragma unroll
    for (int i = 0; i < 2 * rounds * halves; ++i) {
        results[i].add(addends[i]);
        if (exists(i)) results[i].store(element<__half>(args.out, pixel_of(i), filter_of(i)));
    }
}

dim3 blocks_for(const LayerArgs& args, int filters) {
    return dim3(divide_up(args.pixels.end - args.pixels.begin, pixels), divide_up(args.out.channels, filters));
}

template <int filters>
ConvDemand demand_of(const LayerArgs& args, int split) {
    const bool suits = filters == image_filters ? args.in.channels <= image_channels && args.addend.data == nullptr
                                                : divide_up(args.in.channels, chunk) == narrow_chunks;
    if (!suits || split > 1 || args.size != size || args.dilation != 1) return {};
    const dim3 blocks = blocks_for(args, filters);
    return {static_cast<int>(blocks.x * blocks.y)};
}

void launch_image(const Queue& queue, const LayerArgs& args, int /*split*/) {
    // Setting up is half of a warp's work, so blocks stay for many tiles.
    dim3 blocks = blocks_for(args, image_filters);
    blocks.x = std::min<int>(blocks.x, image_blocks * queue.multiprocessors);
    launch(queue, image_kernel, {blocks, threads}, args, Divisor(args.out.width));
}

void launch_narrow(const Queue& queue, const LayerArgs& args, int /*split*/) {
    launch(queue, narrow_kernel, {blocks_for(args, narrow_filters), threads}, args, Divisor(args.out.width));
}

constexpr std::array tiles{
    ConvTile{ConvTile::Kind::direct, pixels, image_filters, threads, 1, demand_of<image_filters>, launch_image},
    ConvTile{ConvTile::Kind::direct, pixels, narrow_filters, threads, 1, demand_of<narrow_filters>, launch_narrow}};

}  // namespace

std::span<const ConvTile> direct_tiles() {
    return tiles;
}

}  // namespace followspot
