// The dense convolution on tensor cores, with bias, activation and residual in its epilogue.
//
// A block makes a tile of pixels by filters. At batch 1 most layers have too few tiles to fill the GPU, and are bound
// by latency, so a tile's inputs can be shared out twice over: among the block's warps, and among a cluster's blocks.

#include <cooperative_groups.h>

#include <algorithm>
#include <array>

#include "detect/cuda/conv_gather.cuh"
#include "detect/cuda/tensor_core.cuh"

namespace followspot {
namespace {

constexpr int row_bytes = conv_step * sizeof(__half);
constexpr int row_chunks = conv_step / chunk;
constexpr int swizzle_alignment = 1024;

template <int pixels_, int filters_, int warps_down_, int warps_across_, int warps_deep_, int stages_, bool warpgroup_ = false>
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
    static constexpr int sum_bytes = warps_deep * pixels * sum_pitch * sizeof(float);

    static_assert(pixels % rows_per_pass == 0 && filters % rows_per_pass == 0 && threads % (filters / chunk) == 0);
    using Sums = float[blocks_down][blocks_across][4];
};

/// A warp's part of the tile. The four warps of a warpgroup lie below one another.
template <typename T>
struct WarpPlace {
    int down, across, deep;

    __device__ WarpPlace() {
        const int warp = threadIdx.x / 32;
        down = warp % T::warps_down;
        across = warp / T::warps_down % T::warps_across;
        deep = warp / (T::warps_down * T::warps_across);
    }
    __device__ int first_pixel(int block) const { return (block * T::warps_down + down) * 16; }
    __device__ int first_filter() const { return across * T::blocks_across * 8; }
};

/// The chunks of a row are permuted by the row's number, so that a column of chunks meets every bank once.
__device__ __forceinline__ unsigned swizzled(int row, int column) { return row * row_bytes + ((column ^ row) & 7) * 16; }

template <typename T>
__device__ __forceinline__ void multiply_stage(typename T::Sums& sums, unsigned stage, const WarpPlace<T>& place) {
    const unsigned weights = stage + T::pixels * row_bytes;
    if constexpr (T::warpgroup) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int i = 0; i < conv_step / 16 / T::warps_deep; ++i) {
            const int offset = (i * T::warps_deep + place.deep) * 32;
#pragma unroll
            for (int m = 0; m < T::blocks_down; ++m) {
                warpgroup_multiply_add<T::blocks_across * 8>(sums[m], stage + (place.first_pixel(m) & ~63) * row_bytes + offset, weights + place.first_filter() * row_bytes + offset);
            }
        }
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
#endif
    } else {
        const int lane = threadIdx.x % 32;
#pragma unroll
        for (int i = 0; i < conv_step / 16 / T::warps_deep; ++i) {
            const int column = (i * T::warps_deep + place.deep) * 2;
            unsigned a[T::blocks_down][4];
#pragma unroll
            for (int m = 0; m < T::blocks_down; ++m) load_matrices(a[m], stage + swizzled(place.first_pixel(m) + lane % 16, column + lane / 16));
#pragma unroll
            for (int n = 0; n < T::blocks_across; n += 2) {
                unsigned b[4];
                load_matrices(b, weights + swizzled(place.first_filter() + n * 8 + lane % 8 + lane / 16 * 8, column + lane / 8 % 2));
#pragma unroll
                for (int m = 0; m < T::blocks_down; ++m) {
                    multiply_add(&sums[m][n], a[m], b[0], b[1]);
                    multiply_add(&sums[m][n + 1], a[m], b[2], b[3]);
                }
            }
        }
    }
}

template <typename T>
__device__ __forceinline__ void spill(typename T::Sums& sums, float* shared, const WarpPlace<T>& place) {
    const int lane = threadIdx.x % 32;
#pragma unroll
    for (int m = 0; m < T::blocks_down; ++m) {
        float* row = shared + (place.deep * T::pixels + place.first_pixel(m) + lane / 4) * T::sum_pitch + place.first_filter() + lane % 4 * 2;
#pragma unroll
        for (int n = 0; n < T::blocks_across; ++n) {
            // The empty statement keeps these reads behind the wait for the warpgroup.
            asm volatile("" : FOLLOWSPOT_SUMS_4(sums[m], n)::"memory");
            *reinterpret_cast<float2*>(row + n * 8) = {sums[m][n][0], sums[m][n][1]};
            *reinterpret_cast<float2*>(row + n * 8 + 8 * T::sum_pitch) = {sums[m][n][2], sums[m][n][3]};
        }
    }
}

__device__ __forceinline__ void synchronise_sharers() {
#if __CUDA_ARCH__ >= 900
    if (gridDim.z > 1) {
        cooperative_groups::this_cluster().sync();
        return;
    }
#endif
    __syncthreads();
}

/// Adds up the partial sums of all warps and blocks that shared the tile. Each block finishes its share of the rows.
template <typename T>
__device__ __forceinline__ void finish_tile(const LayerArgs& args, float* shared, const Packed<float>& bias, int first_pixel, int filter) {
    constexpr int columns = T::filters / chunk, rows_per_pass = T::threads / columns;
    if (filter >= args.out.channels) return;
    const int rows = min(T::pixels, args.pixels.end - first_pixel);
#pragma unroll 1
    for (int row = threadIdx.x / columns * gridDim.z + blockIdx.z; row < rows; row += rows_per_pass * gridDim.z) {
        const Packed<__half> addend = load_addend<__half>(args, first_pixel + row, filter);
        Lanes sum{};
        sum.add(bias);
        const auto add_from = [&](const float* block) {
#pragma unroll
            for (int deep = 0; deep < T::warps_deep; ++deep) sum.add(load_packed(block + (deep * T::pixels + row) * T::sum_pitch + threadIdx.x % columns * chunk));
        };
        if (gridDim.z == 1) {
            add_from(shared);
        } else {
#if __CUDA_ARCH__ >= 900
#pragma unroll 4
            for (unsigned rank = 0; rank < gridDim.z; ++rank) add_from(cooperative_groups::this_cluster().map_shared_rank(shared, rank));
#endif
        }
        finish_conv(args, sum, addend, first_pixel + row, filter);
    }
}

template <typename T>
__global__ void __launch_bounds__(T::threads) conv_kernel(const LayerArgs args, const ConvGather gather, const Divisor filter_tiles) {
    extern __shared__ uint4 shared_memory[];
    const unsigned unaligned = __cvta_generic_to_shared(shared_memory);
    const unsigned stages = (unaligned + swizzle_alignment - 1) & ~(swizzle_alignment - 1);

    // Neighbouring blocks take the same pixels, which are then read from memory once.
    int filter_tile = blockIdx.x;
    const int first_pixel = args.pixels.begin + filter_tiles.take_from(filter_tile) * T::pixels, first_filter = filter_tile * T::filters;
    const int first_step = gather.steps * blockIdx.z / gridDim.z, steps = gather.steps * (blockIdx.z + 1) / gridDim.z - first_step;
    const int row = threadIdx.x / row_chunks, column = threadIdx.x % row_chunks;
    const unsigned place_in_stage = stages + swizzled(row, column);

    const __half* weights = static_cast<const __half*>(args.weights) + ((first_filter + row) * gather.steps + first_step) * conv_step + column * chunk;
    const auto fetch_weights = [&](int step, int stage) {
#pragma unroll
        for (int i = 0; i < T::filters; i += T::rows_per_pass) {
            const __half* from = weights + (i * gather.steps + step) * conv_step;
            __builtin_assume(from != nullptr);
            copy_async<false>(place_in_stage + stage * T::stage_bytes + (T::pixels + i) * row_bytes, from, from);
        }
    };
    WindowOrigin origins[T::pixels / T::rows_per_pass];
#pragma unroll
    for (int i = 0; i < T::pixels / T::rows_per_pass; ++i) origins[i] = gather.origin(args, first_pixel + row + i * T::rows_per_pass);
    const auto fetch_pixels = [&](int step, int stage) {
        const WindowChunk part = gather.locate(args, (first_step + step) * row_chunks + column);
#pragma unroll
        for (int i = 0; i < T::pixels / T::rows_per_pass; ++i) {
            copy_async<true>(place_in_stage + stage * T::stage_bytes + i * T::rows_per_pass * row_bytes, ConvGather::address<__half>(args.in, origins[i], part), args.in.data);
        }
    };

    for (int step = 0; step < min(T::ahead, steps); ++step) fetch_weights(step, step);
    if (first_pixel == args.pixels.begin) {
        // A large network's weights do not stay in L2 from frame to frame; they can come while the layer before runs.
        for (int step = T::ahead + column; step < steps; step += row_chunks) {
#pragma unroll
            for (int i = 0; i < T::filters; i += T::rows_per_pass) prefetch_to_l2(weights + (i * gather.steps + step) * conv_step);
        }
    }
    const int own_filter = first_filter + threadIdx.x % (T::filters / chunk) * chunk;
    const Packed<float> bias = load_packed(args.bias + own_filter);
    await_inputs(args.trigger);
    for (int step = 0; step < T::ahead; ++step) {
        if (step < steps) fetch_pixels(step, step);
        commit_copies();
    }

    const WarpPlace<T> place;
    typename T::Sums sums = {};
    for (int step = 0, stage = 0, free_stage = T::ahead; step < steps; ++step) {
        await_copies<T::ahead - 1>();
        if constexpr (T::warpgroup) publish_to_warpgroup();
        __syncthreads();
        if constexpr (T::warpgroup) multiply_stage<T>(sums, stages + stage * T::stage_bytes, place);
        if (step + T::ahead < steps) {
            fetch_pixels(step + T::ahead, free_stage);
            fetch_weights(step + T::ahead, free_stage);
        }
        commit_copies();
        if constexpr (T::warpgroup) {
            await_warpgroup<1>();
        } else {
            multiply_stage<T>(sums, stages + stage * T::stage_bytes, place);
        }
        stage = stage + 1 == T::stages ? 0 : stage + 1;
        free_stage = free_stage + 1 == T::stages ? 0 : free_stage + 1;
    }
    if (args.trigger == 2) release_next_kernel();
    if constexpr (T::warpgroup) await_warpgroup<0>();
    __syncthreads();

    float* partial_sums = reinterpret_cast<float*>(shared_memory);
    spill<T>(sums, partial_sums, place);
    synchronise_sharers();
    finish_tile<T>(args, partial_sums, bias, first_pixel, own_filter);
    if (gridDim.z > 1) synchronise_sharers();  // Others may still be reading this block's sums.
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
constexpr std::size_t shared_bytes(int steps) {
    return std::max(std::min(T::stages, steps) * T::stage_bytes + swizzle_alignment, T::sum_bytes);
}

template <typename T>
void launch_tile(const Queue& queue, const LayerArgs& args, int split) {
    check(cudaFuncSetAttribute(conv_kernel<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes<T>(T::stages)), "reserving shared memory");
    const ConvGather gather(args);
    const int filter_tiles = divide_up(args.out.channels, T::filters);
    const dim3 blocks(divide_up(args.pixels.end - args.pixels.begin, T::pixels) * filter_tiles, 1, split);
    launch(queue, conv_kernel<T>, {blocks, T::threads, shared_bytes<T>(divide_up(gather.steps, split)), blocks.z}, args, gather, Divisor(filter_tiles));
}

template <typename... Tiles>
struct TileList {
    static constexpr std::array descriptions{ConvTile{Tiles::pixels, Tiles::filters, Tiles::threads, Tiles::stages, Tiles::warpgroup, shared_bytes<Tiles>(Tiles::stages)}...};
    static constexpr std::array launchers{launch_tile<Tiles>...};
};

// The first must suit any layer on any card: it is used when there is no time to tune.
using AllTiles = TileList<Tile<64, 32, 2, 1, 2, 4>,
                          Tile<16, 16, 1, 1, 4, 10>,
                          Tile<16, 32, 1, 1, 4, 10>,
                          Tile<32, 16, 2, 1, 2, 10>,
                          Tile<32, 32, 2, 1, 4, 7>,
                          Tile<32, 64, 2, 2, 2, 5>,
                          Tile<64, 16, 4, 1, 1, 6>,
                          Tile<64, 32, 4, 1, 2, 6>,
                          Tile<64, 64, 2, 2, 2, 3>,
                          Tile<128, 16, 4, 1, 1, 3>,
                          Tile<128, 32, 8, 1, 1, 3>,
                          Tile<128, 64, 4, 2, 1, 2>,
                          Tile<128, 64, 4, 2, 1, 4>,
                          Tile<128, 128, 2, 4, 1, 3>,
                          Tile<64, 32, 4, 1, 2, 8, true>,
                          Tile<64, 64, 4, 1, 2, 6, true>,
                          Tile<64, 128, 4, 1, 2, 4, true>,
                          Tile<128, 32, 8, 1, 1, 5, true>,
                          Tile<128, 64, 8, 1, 1, 4, true>,
                          Tile<192, 64, 4, 1, 2, 5, true>,
                          Tile<128, 128, 8, 1, 1, 3, true>,
                          Tile<128, 128, 8, 1, 1, 5, true>,
                          Tile<256, 128, 16, 1, 1, 4, true>>;

}  // namespace

std::span<const ConvTile> conv_tiles() { return AllTiles::descriptions; }

KernelFeatures kernel_features(cudaStream_t stream) {
    const PinnedMemory memory = allocate_pinned(sizeof(KernelFeatures));
    auto* features = new (memory.get()) KernelFeatures;
    launch({stream}, features_kernel, {1, 1}, features);
    synchronise(stream);
    return *features;
}

void launch_conv_half(const Queue& queue, const LayerArgs& args, ConvChoice choice) { AllTiles::launchers.at(choice.tile)(queue, args, choice.split); }

}  // namespace followspot
