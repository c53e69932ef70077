// The dense convolution on tensor cores, with bias, activation and residual in its epilogue.
//
// A block makes a tile of pixels by filters. At batch 1 most layers have too few tiles to fill the GPU, and are bound
// by latency, so a tile's inputs can be shared out twice over: among the block's warps, and among a cluster's blocks.

#include <algorithm>
#include <array>
#include <vector>

#include "detect/cuda/conv_gather.cuh"
#include "detect/cuda/tensor_core.cuh"

namespace followspot {
namespace {

template <int pixels_, int filters_, int warps_down_, int warps_across_, int warps_deep_, int stages_,
          bool warpgroup_ = false>
struct Tile {
    static constexpr int pixels = pixels_, filters = filters_, stages = stages_;
    static constexpr int warps_down = warps_down_, warps_across = warps_across_, warps_deep = warps_deep_;
    static constexpr bool warpgroup = warpgroup_;
    static constexpr int threads = 32 * warps_down * warps_across * warps_deep;
    static constexpr int blocks_down = pixels / warps_down / 16, blocks_across = filters / warps_across / 8;
    static constexpr int rows_per_pass = threads / row_chunks;
    static constexpr int stage_bytes = (pixels + filters) * row_bytes;
    /// Steps being fetched ahead. A warpgroup's product runs on into the next step, and holds a stage for longer.
    static constexpr int ahead = stages - (warpgroup ? 2 : 1);
    /// The padding spreads a fragment's rows over the banks.
    static constexpr int sum_pitch = filters + 8;
    /// Large tiles round their partial sums like the result: traffic within a cluster is what a split costs them.
    using Partial = std::conditional_t<(pixels * filters > 4096), __half, float>;
    static constexpr int sum_bytes = warps_deep * pixels * sum_pitch * sizeof(Partial);
    static constexpr int columns = filters / chunk;

    /// Shared memory starts with the stages, which the sums and the addends replace at the end.
    __host__ __device__ static constexpr int work_bytes(int steps) {
        return std::max((steps < stages ? steps : stages) * stage_bytes, sum_bytes + pixels * columns * 16);
    }
    static constexpr std::size_t shared_bytes(int steps) {
        return swizzle_alignment + work_bytes(steps) + (steps + 1) * row_chunks * sizeof(GatherPart);
    }

    static_assert(pixels % rows_per_pass == 0 && filters % rows_per_pass == 0 && threads % (filters / chunk) == 0);
    using Sums = float[blocks_down][blocks_across][4];
};

/// A warp's part of the tile. The four warps of a warpgroup lie below one another.
template <typename T>
struct WarpPlace {
    int down, across, deep;

    __device__ WarpPlace() {
        // The shuffle tells the compiler that the whole warp has this value, which then costs no arithmetic per thread.
        const int warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
        down = warp % T::warps_down;
        across = warp / T::warps_down % T::warps_across;
        deep = warp / (T::warps_down * T::warps_across);
    }
    __device__ int first_pixel(int block) const { return (block * T::warps_down + down) * 16; }
    __device__ int first_filter() const { return across * T::blocks_across * 8; }
};

template <typename T>
__device__ __forceinline__ void multiply_stage(typename T::Sums& sums, unsigned stage, const WarpPlace<T>& place) {
    const unsigned weights = stage + T::pixels * row_bytes;
    if constexpr (T::warpgroup) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
        begin_warpgroup_products();
#pragma unroll
        for (int i = 0; i < conv_step / 16 / T::warps_deep; ++i) {
            const int offset = (i * T::warps_deep + place.deep) * 32;
#pragma unroll
            for (int m = 0; m < T::blocks_down; ++m) {
                warpgroup_multiply_add<T::blocks_across * 8>(
                    sums[m], matrix_descriptor(stage + (place.first_pixel(m) & ~63) * row_bytes + offset),
                    matrix_descriptor(weights + place.first_filter() * row_bytes + offset));
            }
        }
        commit_warpgroup_products();
#endif
    } else {
        const int lane = threadIdx.x % 32;
#pragma unroll
        for (int i = 0; i < conv_step / 16 / T::warps_deep; ++i) {
            const int column = (i * T::warps_deep + place.deep) * 2;
            unsigned a[T::blocks_down][4];
#pragma unroll
            for (int m = 0; m < T::blocks_down; ++m)
                load_matrices(a[m], stage + swizzled(place.first_pixel(m) + lane % 16, column + lane / 16));
#pragma unroll
            for (int n = 0; n < T::blocks_across; n += 2) {
                unsigned b[4];
                load_matrices(b, weights + swizzled(place.first_filter() + n * 8 + lane % 8 + lane / 16 * 8,
                                                    column + lane / 8 % 2));
#pragma unroll
                for (int m = 0; m < T::blocks_down; ++m) {
                    multiply_add(&sums[m][n], a[m], b[0], b[1]);
                    multiply_add(&sums[m][n + 1], a[m], b[2], b[3]);
                }
            }
        }
    }
}

/// The bias goes in first, so that it is in a sum before that is rounded.
template <typename T>
__device__ __forceinline__ void start_sums(typename T::Sums& sums, const float* bias, const WarpPlace<T>& place) {
#pragma unroll
    for (int n = 0; n < T::blocks_across; ++n) {
        const float2 pair = place.deep == 0 && blockIdx.z == 0
                                ? reinterpret_cast<const float2*>(bias + place.first_filter() + n * 8)[threadIdx.x % 4]
                                : float2{};
#pragma unroll
        for (int m = 0; m < T::blocks_down; ++m) {
            sums[m][n][0] = sums[m][n][2] = pair.x;
            sums[m][n][1] = sums[m][n][3] = pair.y;
        }
    }
}

__device__ __forceinline__ void store_pair(__half* to, float a, float b) {
    *reinterpret_cast<__half2*>(to) = __floats2half2_rn(a, b);
}
__device__ __forceinline__ void store_pair(float* to, float a, float b) {
    *reinterpret_cast<float2*>(to) = {a, b};
}

template <typename T>
__device__ __forceinline__ void spill(typename T::Sums& sums, typename T::Partial* shared, const WarpPlace<T>& place) {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int m = 0; m < T::blocks_down; ++m) {
        auto* row = shared + (place.deep * T::pixels + place.first_pixel(m) + lane / 4) * T::sum_pitch +
                    place.first_filter() + lane % 4 * 2;
#pragma unroll
        for (int n = 0; n < T::blocks_across; ++n) {
            // The empty statement keeps these reads behind the wait for the warpgroup.
            asm volatile("" : FOLLOWSPOT_SUMS_4(sums[m], n)::"memory");
            store_pair(row + n * 8, sums[m][n][0], sums[m][n][1]);
            store_pair(row + n * 8 + 8 * T::sum_pitch, sums[m][n][2], sums[m][n][3]);
        }
    }
}

/// Adds up the partial sums of all warps and blocks that shared the tile. Each block finishes its share of the rows.
template <typename T>
__device__ __forceinline__ void finish_tile(const LayerArgs& args, typename T::Sums& sums, typename T::Partial* shared,
                                            const WarpPlace<T>& place, int first_pixel, int first_filter) {
    const int column = threadIdx.x % T::columns * chunk, filter = first_filter + column;
    const int first_row = threadIdx.x / T::columns * gridDim.z + blockIdx.z,
              row_step = T::threads / T::columns * gridDim.z;
    const int rows = filter < args.out.channels ? min(T::pixels, args.pixels.end - first_pixel) : 0;
    __half* addends = reinterpret_cast<__half*>(shared) + T::sum_bytes / sizeof(__half) + column;
    if (args.addend.data) {
#pragma unroll 1
        for (int row = first_row; row < rows; row += row_step)
            copy_async<false>(__cvta_generic_to_shared(addends + row * T::filters),
                              element<__half>(args.addend, first_pixel + row, filter));
    }
    commit_copies();
    spill<T>(sums, shared, place);
    synchronise_cluster();
    await_copies<0>();

#pragma unroll 2
    for (int row = first_row; row < rows; row += row_step) {
        Lanes sum{};
        const auto add_from = [&](const typename T::Partial* block) {
#pragma unroll
            for (int deep = 0; deep < T::warps_deep; ++deep)
                sum.add(load_packed(block + (deep * T::pixels + row) * T::sum_pitch + column));
        };
        if (gridDim.z == 1) {
            add_from(shared);
        } else {
#pragma unroll 4
            for (unsigned rank = 0; rank < gridDim.z; ++rank) add_from(in_block(shared, rank));
        }
        sum.activate(args.activation);
        if (args.addend.data) sum.add(load_packed(addends + row * T::filters));
        sum.store(element<__half>(args.out, first_pixel + row, filter));
    }
    outlast_cluster();
}

template <typename T>
__global__ void __launch_bounds__(T::threads)
    conv_kernel(const LayerArgs args, const ConvGather gather, const Divisor filter_tiles, const Divisor split) {
    char* const shared = aligned_shared_memory();
    const unsigned stages = __cvta_generic_to_shared(shared);

    // Neighbouring blocks take the same pixels, which are then read from memory once.
    int filter_tile = blockIdx.x, begin = gather.steps * blockIdx.z, end = begin + gather.steps;
    const int first_pixel = args.pixels.begin + filter_tiles.take_from(filter_tile) * T::pixels,
              first_filter = filter_tile * T::filters;
    const int first_step = split.take_from(begin), steps = split.take_from(end) - first_step;
    const int row = threadIdx.x / row_chunks, column = threadIdx.x % row_chunks;
    const unsigned place_in_stage = stages + swizzled(row, column);

    // Weights lie step by step, so a tile's share of a step is one run of memory.
    const int step_elements = round_up(args.out.channels, filter_padding) * conv_step;
    const __half* weights = static_cast<const __half*>(args.weights) +
                            (first_step * step_elements + first_filter * conv_step + threadIdx.x * chunk);
    const auto fetch_weights = [&](unsigned stage) {
#pragma unroll
        for (int i = 0; i < T::filters; i += T::rows_per_pass)
            copy_async<false>(stages + threadIdx.x * 16 + stage + (T::pixels + i) * row_bytes, weights + i * conv_step);
        weights += step_elements;
    };
    for (int step = 0; step < min(T::ahead, steps); ++step) fetch_weights(step * T::stage_bytes);
    if (first_pixel == args.pixels.begin) {
        // A large network's weights do not stay in L2 from frame to frame; they can come while the layer before runs.
        for (int step = column; step < steps - T::ahead; step += row_chunks) {
#pragma unroll
            for (int i = 0; i < T::filters; i += T::rows_per_pass)
                prefetch_to_l2(weights + step * step_elements + i * conv_step);
        }
    }
    const WarpPlace<T> place;
    typename T::Sums sums;
    start_sums<T>(sums, args.bias + first_filter, place);

    auto* parts = reinterpret_cast<GatherPart*>(shared + T::work_bytes(steps));
    for (int i = threadIdx.x; i < steps * row_chunks; i += T::threads)
        parts[i] = gather.of_chunk(args, first_step * row_chunks + i);
    GatherPart origins[T::pixels / T::rows_per_pass];
#pragma unroll
    for (int i = 0; i < T::pixels / T::rows_per_pass; ++i)
        origins[i] = gather.of_pixel(args, first_pixel + row + i * T::rows_per_pass);
    __syncthreads();
    parts += column;
    GatherPart part = *parts;
    const auto fetch_pixels = [&](unsigned stage) {
        const GatherPart current = part;
        part = *(parts += row_chunks);
#pragma unroll
        for (int i = 0; i < T::pixels / T::rows_per_pass; ++i) {
            copy_async<true>(place_in_stage + stage + i * T::rows_per_pass * row_bytes,
                             static_cast<const __half*>(args.in.data) + (origins[i].offset + current.offset),
                             ConvGather::is_inside(origins[i], current));
        }
    };

    await_inputs();
#pragma unroll
    for (int step = 0; step < T::ahead; ++step) {
        if (step < steps) fetch_pixels(step * T::stage_bytes);
        commit_copies();
    }
    const auto next = [](unsigned stage) {
        return stage == (T::stages - 1) * T::stage_bytes ? 0 : stage + T::stage_bytes;
    };
#pragma unroll 1
    for (unsigned left = steps, stage = 0, free_stage = T::ahead * T::stage_bytes; left > 0;
         --left, stage = next(stage), free_stage = next(free_stage)) {
        await_copies<T::ahead - 1>();
        if constexpr (T::warpgroup) publish_to_warpgroup();
        __syncthreads();
        if constexpr (T::warpgroup) multiply_stage<T>(sums, stages + stage, place);
        if (left > T::ahead) {
            fetch_pixels(free_stage);
            fetch_weights(free_stage);
        }
        commit_copies();
        if constexpr (T::warpgroup) {
            await_warpgroup<1>();
        } else {
            multiply_stage<T>(sums, stages + stage, place);
        }
    }
    if constexpr (T::warpgroup) await_warpgroup<0>();
    __syncthreads();
    finish_tile<T>(args, sums, reinterpret_cast<typename T::Partial*>(shared), place, first_pixel, first_filter);
}

__global__ void features_kernel(KernelFeatures* features) {
#ifdef __CUDA_ARCH__
    features->architecture = __CUDA_ARCH__ / 10;
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    features->warpgroup = true;
#endif
}

template <typename T>
void launch_tile(const Queue& queue, const LayerArgs& args, int split) {
    const ConvGather gather(args);
    const int filter_tiles = divide_up(args.out.channels, T::filters);
    const dim3 blocks(divide_up(args.pixels.end - args.pixels.begin, T::pixels) * filter_tiles, 1, split);
    allow_all_shared_memory(queue, conv_kernel<T>);
    launch(queue, conv_kernel<T>, {blocks, T::threads, T::shared_bytes(divide_up(gather.steps, split)), blocks.z}, args,
           gather, Divisor(filter_tiles), Divisor(split));
}

template <typename T>
ConvDemand demand_of(const LayerArgs& args, int split) {
    return {
        divide_up(args.pixels.end - args.pixels.begin, T::pixels) * divide_up(args.out.channels, T::filters) * split,
        T::shared_bytes(divide_up(ConvGather(args).steps, split))};
}

template <typename... Tiles>
constexpr std::array tiles_of{ConvTile{Tiles::warpgroup ? ConvTile::Kind::warpgroup : ConvTile::Kind::warp,
                                       Tiles::pixels, Tiles::filters, Tiles::threads, Tiles::stages, demand_of<Tiles>,
                                       launch_tile<Tiles>}...};

// The first is the yardstick of tuning, and does tolerably on any layer.
constexpr std::span<const ConvTile> gathering_tiles =
    tiles_of<Tile<64, 32, 2, 1, 2, 4>, Tile<16, 16, 1, 1, 4, 10>, Tile<16, 32, 1, 1, 4, 10>, Tile<32, 16, 2, 1, 2, 10>,
             Tile<32, 32, 2, 1, 4, 7>, Tile<32, 64, 2, 2, 2, 5>, Tile<64, 16, 4, 1, 1, 6>, Tile<64, 32, 4, 1, 2, 6>,
             Tile<64, 64, 2, 2, 2, 3>, Tile<128, 16, 4, 1, 1, 3>, Tile<128, 32, 8, 1, 1, 3>, Tile<128, 64, 4, 2, 1, 2>,
             Tile<128, 64, 4, 2, 1, 4>, Tile<128, 128, 2, 4, 1, 3>, Tile<64, 32, 4, 1, 2, 8, true>,
             Tile<64, 64, 4, 1, 2, 6, true>, Tile<64, 128, 4, 1, 2, 4, true>, Tile<64, 128, 4, 2, 1, 6, true>,
             Tile<128, 32, 8, 1, 1, 5, true>, Tile<128, 64, 8, 1, 1, 4, true>, Tile<128, 128, 8, 1, 1, 3, true>,
             Tile<128, 128, 8, 1, 1, 5, true>, Tile<256, 128, 16, 1, 1, 4, true>>;

}  // namespace

std::span<const ConvTile> conv_tiles() {
    static const std::vector<ConvTile> all = [] {
        std::vector<ConvTile> tiles(gathering_tiles.begin(), gathering_tiles.end());
        for (const auto kind : {patch_tiles(), planes_tiles(), held_tiles(), direct_tiles()})
            tiles.insert(tiles.end(), kind.begin(), kind.end());
        return tiles;
    }();
    return all;
}

KernelFeatures kernel_features(cudaStream_t stream) {
    const PinnedMemory memory = allocate_pinned(sizeof(KernelFeatures));
    auto* features = new (memory.get()) KernelFeatures;
    launch({stream}, features_kernel, {1, 1}, features);
    synchronise(stream);
    return *features;
}

void launch_conv_half(const Queue& queue, const LayerArgs& args, ConvChoice choice) {
    conv_tiles()[choice.tile].launch(queue, args, choice.split);
}

}  // namespace followspot
