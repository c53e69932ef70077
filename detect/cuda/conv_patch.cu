// The 3x3 and 1x1 convolutions on Hopper, for layers whose speed is set by the traffic from L2. A block fetches all of
// its weights while the layer before still runs, and then each pixel of its patch once.

#include "detect/cuda/conv_line.cuh"

namespace followspot {
namespace {

/// A step is one row of the window, for one run of channels.
template <int size_, int group_places, int groups_across, int split>
struct Patch : LineTile<group_places, groups_across, 2 / groups_across, split> {
    static constexpr int size = size_, pad = size / 2, step_bytes = size * tap_bytes;
    static constexpr int fetch_passes = size == 1 ? divide_up(Patch::places, Patch::rows_per_pass) : 10;
};

/// Shared memory holds the weights, a patch for each run of channels, and the barriers.
struct PatchPlan {
    Line line;
    int steps;
    int patch_rows, patch_bytes, patches_at, barriers_at, shared_bytes;

    template <typename T>
    PatchPlan(const LayerArgs& args, T /*patch*/) : line(args, T::places) {
        steps = args.in.channels / conv_step * T::size;
        int patches = 0;
        for (int block = 0; block < T::split; ++block)
            patches = std::max(patches,
                               divide_up(steps * (block + 1) / T::split, T::size) - steps * block / T::split / T::size);
        patch_rows = T::places + 2 * T::pad * (line.width.value + 1);
        patch_bytes = round_up(patch_rows * row_bytes, swizzle_alignment);
        patches_at = divide_up(steps, T::split) * T::step_bytes;
        barriers_at = std::max(patches_at + patches * patch_bytes, T::sum_bytes);
        shared_bytes = swizzle_alignment + barriers_at + divide_up(steps, T::split) * barrier_bytes;
    }
};

template <typename T>
__global__ void __launch_bounds__(T::threads, 2) patch_kernel(const LayerArgs args, const PatchPlan plan) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    char* const shared = aligned_shared_memory();
    const unsigned weights = __cvta_generic_to_shared(shared), barriers = weights + plan.barriers_at;
    LineWork<T> work(plan.line);
    const int first_step = plan.steps * blockIdx.z / T::split,
              steps = plan.steps * (blockIdx.z + 1) / T::split - first_step;
    // The lanes of a warp would take turns at this.
    if (const int step = work.lane * (T::threads / 32) + work.warp; step < steps) {
        const int tap_elements = round_up(args.out.channels, filter_padding) * conv_step;
        const __half* source = static_cast<const __half*>(args.weights) +
                               ((first_step + step) * T::size * tap_elements + work.first_filter * conv_step);
        expect_bulk_copy(barriers + step * barrier_bytes, T::step_bytes);
#pragma unroll
        for (int tap = 0; tap < T::size; ++tap)
            copy_in_bulk(weights + step * T::step_bytes + tap * tap_bytes, source + tap * tap_elements, tap_bytes,
                         barriers + step * barrier_bytes);
    }

    int offsets[T::fetch_passes];
#pragma unroll
    for (int pass = 0; pass < T::fetch_passes; ++pass) {
        const int place = work.first_place - T::pad * (plan.line.width.value + 1) + work.row + pass * T::rows_per_pass;
        offsets[pass] = pixel_at(place, args, plan.line, args.in.width * args.in.height) * args.in.pitch;
    }
    const int first_run = first_step / T::size, runs = divide_up(first_step + steps, T::size) - first_run;
    const __half* first_source =
        static_cast<const __half*>(args.in.data) + (first_run * conv_step + work.column * chunk);
    const unsigned first_target = weights + plan.patches_at + swizzled(work.row, work.column),
                   patches_end = weights + plan.patches_at + runs * plan.patch_bytes;
    work.start(args, plan.line, offsets, [&] {
#pragma unroll
        for (int pass = 0; pass < T::fetch_passes; ++pass) {
            if (work.row + pass * T::rows_per_pass >= plan.patch_rows) break;
            const __half* source = first_source + offsets[pass];
            unsigned to = first_target + pass * T::rows_per_pass * row_bytes;
#pragma unroll 1
            do {
                copy_async<false>(to, source, offsets[pass] >= 0);
                source += conv_step;
            } while ((to += plan.patch_bytes) < patches_end);
        }
    });

    unsigned patch = weights + plan.patches_at + work.across * T::group_places * row_bytes;
#pragma unroll 1
    for (int step = 0, window_row = first_step % T::size; step < steps; ++step) {
        const unsigned long long a = matrix_descriptor(weights + step * T::step_bytes + work.deep * 32),
                                 b = matrix_descriptor(patch + window_row * plan.line.width.value * row_bytes +
                                                       work.deep * 32);
        await_bulk_copy(barriers + step * barrier_bytes);
        begin_warpgroup_products();
#pragma unroll
        for (int tap = 0; tap < T::size; ++tap) {
#pragma unroll
            for (int offset = 0; offset < row_bytes; offset += T::groups_deep * 32)
                warpgroup_multiply_add<T::group_places>(work.sums, moved(a, tap * tap_bytes + offset),
                                                        moved(b, tap * row_bytes + offset));
        }
        commit_warpgroup_products();
        if (++window_row < T::size) continue;
        window_row = 0;
        patch += plan.patch_bytes;
    }
    work.finish(args, shared);
#endif
}

template <typename T>
ConvDemand demand_of(const LayerArgs& args, int split) {
    const bool suits = split == T::split && args.size == T::size && args.stride == 1 && args.pad == T::pad &&
                       args.dilation == 1 && args.in.channels % conv_step == 0 && args.out.width == args.in.width;
    if (!suits) return {};
    const PatchPlan plan(args, T());
    if (plan.steps < split || plan.patch_rows > T::fetch_passes * T::rows_per_pass) return {};
    return {plan.line.blocks() * split, static_cast<std::size_t>(plan.shared_bytes)};
}

template <typename T>
void launch_patch(const Queue& queue, const LayerArgs& args, int /*split*/) {
    const PatchPlan plan(args, T());
    // Blocks are placed while the layer before still runs, and two that could share a multiprocessor often would.
    const bool is_one_wave = plan.line.blocks() * T::split <= queue.multiprocessors;
    const int least_bytes = T::size > 1 && is_one_wave ? queue.shared_bytes / 2 + swizzle_alignment : 0;
    launch_on_line<T>(queue, patch_kernel<T>, args, plan, std::max(plan.shared_bytes, least_bytes));
}

template <typename... Patches>
constexpr std::array tiles_of{ConvTile{ConvTile::Kind::patch, Patches::places, line_filters, Patches::threads, 1,
                                       demand_of<Patches>, launch_patch<Patches>}...};

}  // namespace

std::span<const ConvTile> patch_tiles() {
    return tiles_of<Patch<3, 32, 1, 1>, Patch<3, 64, 1, 1>, Patch<3, 88, 1, 1>, Patch<3, 96, 1, 1>, Patch<3, 88, 1, 2>,
                    Patch<3, 96, 1, 2>, Patch<3, 88, 2, 1>, Patch<3, 88, 2, 2>, Patch<3, 88, 2, 3>, Patch<3, 88, 2, 4>,
                    Patch<3, 96, 2, 4>, Patch<3, 96, 2, 6>, Patch<3, 96, 2, 8>, Patch<1, 16, 1, 1>, Patch<1, 32, 1, 1>,
                    Patch<1, 48, 1, 1>, Patch<1, 32, 1, 2>, Patch<1, 64, 1, 1>, Patch<1, 64, 1, 2>, Patch<1, 64, 1, 4>,
                    Patch<1, 88, 1, 1>>;
}

}  // namespace followspot
