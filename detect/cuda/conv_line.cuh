#pragma once

// What Hopper's own convolutions share. The output is read as one long line, with a place of zeros after each row if
// the window needs it. A tap is then the same patch of pixels shifted along that line, which costs the matrix
// instruction nothing, since the swizzle goes by address. Filters are the product's rows, so pixels can come in eights.

#include <algorithm>
#include <array>

#include "detect/cuda/device.cuh"
#include "detect/cuda/tensor_core.cuh"

namespace followspot {

inline constexpr int line_filters = 64;
/// One step of a tile's weights.
inline constexpr int tap_bytes = line_filters * row_bytes;
inline constexpr int barrier_bytes = 8;

/// Warpgroups lie side by side on the line, or take turns along the channels. `split` blocks share the tile.
template <int group_places_, int groups_across_, int groups_deep_, int split_>
struct LineTile {
    static constexpr int group_places = group_places_, groups_across = groups_across_, groups_deep = groups_deep_;
    static constexpr int split = split_, places = group_places * groups_across;
    static constexpr int threads = 128 * groups_across * groups_deep, rows_per_pass = threads / row_chunks;
    static constexpr int finish_passes = divide_up(places, rows_per_pass* split);
    /// The padding spreads the rows of a store over the banks.
    static constexpr int sum_pitch = line_filters + chunk;
    static constexpr int sum_bytes = groups_deep * places * sum_pitch * sizeof(__half);
};

/// Where a launch's tiles lie.
struct Line {
    Divisor width, filter_tiles;
    int first_place, tiles;

    Line(const LayerArgs& args, int places)
        : width(args.out.width + args.pad), filter_tiles(divide_up(args.out.channels, line_filters)) {
        const auto place_of = [&](int pixel) { return pixel + pixel / args.out.width * args.pad; };
        first_place = place_of(args.pixels.begin);
        tiles = divide_up(place_of(args.pixels.end - 1) + 1 - first_place, places);
    }

    int blocks() const { return tiles * filter_tiles.value; }
};

template <typename T, typename Kernel, typename Plan>
void launch_on_line(const Queue& queue, Kernel* kernel, const LayerArgs& args, const Plan& plan, int shared_bytes) {
    allow_all_shared_memory(queue, kernel);
    // A multiprocessor divides its memory anew only when it is idle, and the next layer is to start beside this one.
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxShared),
          "reserving shared memory");
    launch(queue, kernel,
           {dim3(plan.line.blocks(), 1, T::split), T::threads, static_cast<std::size_t>(shared_bytes), T::split}, args,
           plan);
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// The pixel at a place on the line, or a negative number where there is none before `end`. The place may lie two rows
/// before the line's start. With a stride it is the first of the input's pixels that lie under that place.
template <int stride = 1>
__device__ __forceinline__ int pixel_at(int place, const LayerArgs& args, const Line& line, int end) {
    int x = place + 2 * line.width.value;
    const int y = line.width.take_from(x) - 2, pixel = (y * args.out.width * stride + x) * stride;
    return x < args.out.width && pixel < end ? pixel : -1;
}

/// Keeps the compiler from moving work on the sums in among a warpgroup's products.
__device__ __forceinline__ void keep_in_place(float (&sums)[4]) {
    asm volatile("" : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])::"memory");
}

/// A thread's part in its block's tile, from the bias to the stores.
template <typename T>
struct LineWork {
    int first_place, first_filter;
    int warp, lane, across, deep;
    int row, column;  ///< Of the chunks that it copies and finishes.
    float sums[T::group_places / 8][4];

    __device__ __forceinline__ explicit LineWork(const Line& line) {
        int filter_tile = blockIdx.x;
        first_place = line.first_place + line.filter_tiles.take_from(filter_tile) * T::places;
        first_filter = filter_tile * line_filters;
        warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
        lane = threadIdx.x % 32;
        across = warp / 4 % T::groups_across;
        deep = warp / 4 / T::groups_across;
        row = threadIdx.x / row_chunks;
        column = threadIdx.x % row_chunks;
    }

    /// Waits for the layer before, and for the patch that `fetch` copies from it to shared memory. `offsets` are what
    /// `fetch` needs to have been worked out by then.
    template <int passes, typename Fetch>
    __device__ __forceinline__ void start(const LayerArgs& args, const Line& line, const int (&offsets)[passes],
                                          Fetch fetch) {
        const float* bias = args.bias + first_filter + warp % 4 * 16 + lane / 4;
        const bool has_bias = deep == 0 && blockIdx.z == 0;
        const float upper = has_bias ? bias[0] : 0, lower = has_bias ? bias[8] : 0;
#pragma unroll
        for (int pass = 0; pass < T::finish_passes; ++pass) {
            pixels_[pass] = own_row(pass) < T::places && filter() < args.out.channels
                                ? pixel_at(first_place + own_row(pass), args, line, args.pixels.end)
                                : -1;
        }
        int common_bits = -1;
#pragma unroll
        for (const int offset : offsets) common_bits &= offset;
        // This never holds, but keeps the compiler from putting off the arithmetic until after the wait.
        if (common_bits == 1) __trap();

        if (args.addend_is_old) load_addends(args);
        await_inputs();
        fetch();
        commit_copies();
        if (!args.addend_is_old) load_addends(args);
#pragma unroll
        for (auto& four : sums) {
            four[0] = four[1] = upper;
            four[2] = four[3] = lower;
        }
#pragma unroll
        for (int n = 0; n < T::group_places / 8; ++n) keep_in_place(sums[n]);
        await_copies<0>();
        publish_to_warpgroup();
        __syncthreads();
    }

    /// Adds up the partial sums of the warpgroups and blocks that shared the tile, at the start of `shared`. Each block
    /// finishes its share of the rows.
    __device__ __forceinline__ void finish(const LayerArgs& args, char* shared) {
        await_warpgroup<0>();
        __syncthreads();
        auto* const partials = reinterpret_cast<__half*>(shared);
        const int first_row = deep * T::places + across * T::group_places + lane % 8;
        const unsigned spill =
            __cvta_generic_to_shared(partials + first_row * T::sum_pitch + warp % 4 * 16 + lane / 8 % 2 * 8);
#pragma unroll
        for (int n = 0; n < T::group_places / 8; ++n) {
            keep_in_place(sums[n]);
            store_transposed(spill + n * 8 * T::sum_pitch * sizeof(__half), sums[n]);
        }
        T::split > 1 ? synchronise_cluster() : __syncthreads();
        finish_rows(args, partials + column * chunk);
        if (T::split > 1) outlast_cluster();
    }

private:
    __device__ __forceinline__ int own_row(int pass) const {
        return (row + pass * T::rows_per_pass) * T::split + blockIdx.z;
    }
    __device__ __forceinline__ int filter() const { return first_filter + column * chunk; }

    /// Past L1, which only the wait for the layer before brings up to date.
    __device__ __forceinline__ void load_addends(const LayerArgs& args) {
        if (args.addend.data == nullptr) return;
#pragma unroll
        for (int pass = 0; pass < T::finish_passes; ++pass) {
            if (pixels_[pass] >= 0)
                reinterpret_cast<uint4&>(addends_[pass]) =
                    __ldcg(reinterpret_cast<const uint4*>(element<__half>(args.addend, pixels_[pass], filter())));
        }
    }

    /// There is no branch between the loads, so that they are all under way together.
    __device__ __forceinline__ void finish_rows(const LayerArgs& args, __half* partials) const {
        Lanes totals[T::finish_passes] = {};
#pragma unroll
        for (int rank = 0; rank < T::split; ++rank) {
            const __half* block = T::split > 1 ? in_block(partials, rank) : partials;
#pragma unroll
            for (int pass = 0; pass < T::finish_passes; ++pass) {
#pragma unroll
                for (int group = 0; group < T::groups_deep; ++group)
                    totals[pass].add(
                        load_packed(block + (group * T::places + min(own_row(pass), T::places - 1)) * T::sum_pitch));
            }
        }
        activate(args.activation, [&](auto function) {
#pragma unroll
            for (Lanes& total : totals) total.each(function);
        });
#pragma unroll
        for (int pass = 0; pass < T::finish_passes; ++pass) {
            totals[pass].add(addends_[pass]);
            if (pixels_[pass] >= 0) totals[pass].store(element<__half>(args.out, pixels_[pass], filter()));
        }
    }

    int pixels_[T::finish_passes];
    Packed<__half> addends_[T::finish_passes] = {};
};

#endif

}  // namespace followspot
