// The 3x3 and 1x1 convolutions on Hopper, for layers whose speed is set by the traffic from L2.
//
// A block fetches all of its weights while the layer before still runs, and then each pixel of its patch once. The
// image is read as one long line, with a place of zeros after each row. A tap is then the same patch shifted along
// that line, which costs the matrix instruction nothing, since the swizzle goes by address. Filters are the product's
// rows, so pixels can come in eights.

#include <algorithm>
#include <array>

#include "detect/cuda/device.cuh"
#include "detect/cuda/tensor_core.cuh"

namespace followspot {
namespace {

constexpr int filters = 64, threads = 256, rows_per_pass = threads / row_chunks;
constexpr int tap_bytes = filters * row_bytes;
/// The padding spreads the rows of a store over the banks.
constexpr int sum_pitch = filters + chunk;
constexpr int barrier_bytes = 8;

/// The two warpgroups lie side by side on the line, or take turns along the channels. `split` blocks share the tile.
/// A step is one row of the window, for one run of channels.
template <int size_, int group_places_, int groups_across_, int split_>
struct Patch {
    static constexpr int size = size_, pad = size / 2, step_bytes = size * tap_bytes, split = split_;
    static constexpr int group_places = group_places_, groups_across = groups_across_, groups_deep = 2 / groups_across;
    static constexpr int places = group_places * groups_across;
    static constexpr int fetch_passes = size == 1 ? divide_up(places, rows_per_pass) : 10;
    static constexpr int finish_passes = divide_up(places, rows_per_pass* split);
    static constexpr int sum_bytes = groups_deep * places * sum_pitch * sizeof(__half);
};

/// Where things are, on the line and in shared memory. That holds the weights, a patch for each run of channels, and
/// the barriers. At the end the sums replace the weights.
struct PatchPlan {
    Divisor line_width, filter_tiles;
    int first_place, tiles, steps;
    int patch_rows, patch_bytes, patches_at, barriers_at, shared_bytes;

    template <typename T>
    PatchPlan(const LayerArgs& args, T /*patch*/)
        : line_width(args.in.width + T::pad), filter_tiles(divide_up(args.out.channels, filters)) {
        const auto place_of = [&](int pixel) { return pixel + pixel / args.in.width * T::pad; };
        first_place = place_of(args.pixels.begin);
        tiles = divide_up(place_of(args.pixels.end - 1) + 1 - first_place, T::places);
        steps = args.in.channels / conv_step * T::size;
        int patches = 0;
        for (int block = 0; block < T::split; ++block)
            patches = std::max(patches,
                               divide_up(steps * (block + 1) / T::split, T::size) - steps * block / T::split / T::size);
        patch_rows = T::places + 2 * T::pad * (line_width.value + 1);
        patch_bytes = round_up(patch_rows * row_bytes, swizzle_alignment);
        patches_at = divide_up(steps, T::split) * T::step_bytes;
        barriers_at = std::max(patches_at + patches * patch_bytes, T::sum_bytes);
        shared_bytes = swizzle_alignment + barriers_at + divide_up(steps, T::split) * barrier_bytes;
    }
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// The pixel at a place on the line, or a negative number where there is none before `end`. The place may lie two rows
/// before the line's start.
__device__ __forceinline__ int pixel_at(int place, const LayerArgs& args, const PatchPlan& plan, int end) {
    int x = place + 2 * plan.line_width.value;
    const int y = plan.line_width.take_from(x) - 2, pixel = y * args.in.width + x;
    return x < args.in.width && pixel < end ? pixel : -1;
}

/// Adds up the partial sums of the warpgroups and blocks that shared the tile. Each block finishes its share of the
/// rows. There is no branch between the loads, so that they are all under way together.
template <typename T>
__device__ __forceinline__ void finish_rows(const LayerArgs& args, __half* partials, int first_row,
                                            const int (&pixels)[T::finish_passes],
                                            const Packed<__half> (&addends)[T::finish_passes], int filter) {
    Lanes sums[T::finish_passes] = {};
#pragma unroll
    for (int rank = 0; rank < T::split; ++rank) {
        const __half* block = T::split > 1 ? in_block(partials, rank) : partials;
#pragma unroll
        for (int pass = 0; pass < T::finish_passes; ++pass) {
            const int row = min(first_row + pass * rows_per_pass * T::split, T::places - 1);
#pragma unroll
            for (int deep = 0; deep < T::groups_deep; ++deep)
                sums[pass].add(load_packed(block + (deep * T::places + row) * sum_pitch));
        }
    }
    activate(args.activation, [&](auto function) {
#pragma unroll
        for (Lanes& sum : sums) sum.each(function);
    });
#pragma unroll
    for (int pass = 0; pass < T::finish_passes; ++pass) {
        sums[pass].add(addends[pass]);
        if (pixels[pass] >= 0) sums[pass].store(element<__half>(args.out, pixels[pass], filter));
    }
}

#endif

template <typename T>
__global__ void __launch_bounds__(threads, 2) patch_kernel(const LayerArgs args, const PatchPlan plan) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    char* const shared = aligned_shared_memory();
    const unsigned weights = __cvta_generic_to_shared(shared), barriers = weights + plan.barriers_at;
    int filter_tile = blockIdx.x;
    const int first_place = plan.first_place + plan.filter_tiles.take_from(filter_tile) * T::places,
              first_filter = filter_tile * filters;
    const int first_step = plan.steps * blockIdx.z / T::split,
              steps = plan.steps * (blockIdx.z + 1) / T::split - first_step;
    const int warp = __shfl_sync(~0U, threadIdx.x / 32, 0), lane = threadIdx.x % 32;
    // The lanes of a warp would take turns at this.
    if (const int step = lane * (threads / 32) + warp; step < steps) {
        const int tap_elements = round_up(args.out.channels, filter_padding) * conv_step;
        const __half* source = static_cast<const __half*>(args.weights) +
                               ((first_step + step) * T::size * tap_elements + first_filter * conv_step);
        expect_bulk_copy(barriers + step * barrier_bytes, T::step_bytes);
#pragma unroll
        for (int tap = 0; tap < T::size; ++tap)
            copy_in_bulk(weights + step * T::step_bytes + tap * tap_bytes, source + tap * tap_elements, tap_bytes,
                         barriers + step * barrier_bytes);
    }

    const int across = warp / 4 % T::groups_across, deep = warp / 4 / T::groups_across;
    float sums[T::group_places / 8][4];
    const float* bias = args.bias + first_filter + warp % 4 * 16 + lane / 4;
    const bool has_bias = deep == 0 && blockIdx.z == 0;
    const float upper = has_bias ? bias[0] : 0, lower = has_bias ? bias[8] : 0;

    const int row = threadIdx.x / row_chunks, column = threadIdx.x % row_chunks;
    const int own_row = row * T::split + blockIdx.z, filter = first_filter + column * chunk;
    int pixels[T::finish_passes], offsets[T::fetch_passes], common_bits = -1;
#pragma unroll
    for (int pass = 0; pass < T::finish_passes; ++pass) {
        const int place = own_row + pass * rows_per_pass * T::split;
        pixels[pass] = place < T::places && filter < args.out.channels
                           ? pixel_at(first_place + place, args, plan, args.pixels.end)
                           : -1;
    }
#pragma unroll
    for (int pass = 0; pass < T::fetch_passes; ++pass) {
        const int place = first_place - T::pad * (plan.line_width.value + 1) + row + pass * rows_per_pass;
        offsets[pass] = pixel_at(place, args, plan, args.in.width * args.in.height) * args.in.pitch;
        common_bits &= offsets[pass];
    }
    const int first_run = first_step / T::size, runs = divide_up(first_step + steps, T::size) - first_run;
    const __half* first_source = static_cast<const __half*>(args.in.data) + (first_run * conv_step + column * chunk);
    const unsigned first_target = weights + plan.patches_at + swizzled(row, column),
                   patches_end = weights + plan.patches_at + runs * plan.patch_bytes;
    // This never holds, but keeps the compiler from putting off the arithmetic until after the wait.
    if (common_bits == 1) __trap();

    await_inputs();
#pragma unroll
    for (int pass = 0; pass < T::fetch_passes; ++pass) {
        if (row + pass * rows_per_pass >= plan.patch_rows) break;
        const __half* source = first_source + offsets[pass];
        unsigned to = first_target + pass * rows_per_pass * row_bytes;
#pragma unroll 1
        do {
            copy_async<false>(to, source, offsets[pass] >= 0);
            source += conv_step;
        } while ((to += plan.patch_bytes) < patches_end);
    }
    commit_copies();
    Packed<__half> addends[T::finish_passes];
#pragma unroll
    for (int pass = 0; pass < T::finish_passes; ++pass)
        addends[pass] = pixels[pass] >= 0 ? load_addend<__half>(args, pixels[pass], filter) : Packed<__half>{};
#pragma unroll
    for (auto& four : sums) {
        four[0] = four[1] = upper;
        four[2] = four[3] = lower;
    }
    await_copies<0>();
    publish_to_warpgroup();
    __syncthreads();

    unsigned patch = weights + plan.patches_at + across * T::group_places * row_bytes;
#pragma unroll 1
    for (int step = 0, window_row = first_step % T::size; step < steps; ++step) {
        const unsigned long long a = matrix_descriptor(weights + step * T::step_bytes + deep * 32),
                                 b = matrix_descriptor(patch + window_row * plan.line_width.value * row_bytes +
                                                       deep * 32);
        await_bulk_copy(barriers + step * barrier_bytes);
        begin_warpgroup_products();
#pragma unroll
        for (int tap = 0; tap < T::size; ++tap) {
#pragma unroll
            for (int offset = 0; offset < row_bytes; offset += T::groups_deep * 32)
                // A descriptor counts in sixteens of bytes.
                warpgroup_multiply_add<T::group_places>(sums, a + (tap * tap_bytes + offset) / 16,
                                                        b + (tap * row_bytes + offset) / 16);
        }
        commit_warpgroup_products();
        if (++window_row < T::size) continue;
        window_row = 0;
        patch += plan.patch_bytes;
    }
    await_warpgroup<0>();
    __syncthreads();

    const int first_row = deep * T::places + across * T::group_places + lane % 8;
    const unsigned spill = weights + (first_row * sum_pitch + warp % 4 * 16 + lane / 8 % 2 * 8) * sizeof(__half);
#pragma unroll
    for (int n = 0; n < T::group_places / 8; ++n) {
        // The empty statement keeps these reads behind the wait for the warpgroup.
        asm volatile("" : FOLLOWSPOT_SUMS_4(sums, n)::"memory");
        store_transposed(spill + n * 8 * sum_pitch * sizeof(__half), sums[n]);
    }
    T::split > 1 ? synchronise_cluster() : __syncthreads();
    finish_rows<T>(args, reinterpret_cast<__half*>(shared) + column * chunk, own_row, pixels, addends, filter);
    if (T::split > 1) outlast_cluster();
#endif
}

template <typename T>
ConvDemand demand_of(const LayerArgs& args, int split) {
    const bool suits = split == T::split && args.size == T::size && args.stride == 1 && args.pad == T::pad &&
                       args.dilation == 1 && args.in.channels % conv_step == 0 && args.out.width == args.in.width;
    if (!suits) return {};
    const PatchPlan plan(args, T());
    if (plan.steps < split || plan.patch_rows > T::fetch_passes * rows_per_pass) return {};
    return {plan.tiles * plan.filter_tiles.value * split, static_cast<std::size_t>(plan.shared_bytes)};
}

template <typename T>
void launch_patch(const Queue& queue, const LayerArgs& args, int /*split*/) {
    const PatchPlan plan(args, T());
    const dim3 blocks(plan.tiles * plan.filter_tiles.value, 1, T::split);
    // Blocks are placed while the layer before still runs, and two that could share a multiprocessor often would.
    const bool is_one_wave = static_cast<int>(blocks.x * blocks.z) <= queue.multiprocessors;
    const int least_bytes = T::size > 1 && is_one_wave ? queue.shared_bytes / 2 + swizzle_alignment : 0;
    allow_all_shared_memory(queue, patch_kernel<T>);
    launch(queue, patch_kernel<T>,
           {blocks, threads, static_cast<std::size_t>(std::max(plan.shared_bytes, least_bytes)), blocks.z}, args, plan);
}

template <typename... Patches>
constexpr std::array tiles_of{ConvTile{ConvTile::Kind::patch, Patches::places, filters, threads, 1, demand_of<Patches>,
                                       launch_patch<Patches>}...};

}  // namespace

std::span<const ConvTile> patch_tiles() {
    return tiles_of<Patch<3, 32, 1, 1>, Patch<3, 64, 1, 1>, Patch<3, 88, 1, 1>, Patch<3, 96, 1, 1>, Patch<3, 88, 1, 2>,
                    Patch<3, 96, 1, 2>, Patch<3, 88, 2, 2>, Patch<3, 88, 2, 3>, Patch<3, 88, 2, 4>, Patch<3, 96, 2, 4>,
                    Patch<3, 96, 2, 6>, Patch<3, 96, 2, 8>, Patch<1, 16, 1, 1>, Patch<1, 32, 1, 1>, Patch<1, 48, 1, 1>,
                    Patch<1, 32, 1, 2>, Patch<1, 64, 1, 1>, Patch<1, 64, 1, 2>, Patch<1, 64, 1, 4>, Patch<1, 88, 1, 1>>;
}

}  // namespace followspot
