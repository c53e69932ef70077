// The 3x3 convolutions on Hopper that have a stride of two, or only 32 channels.
//
// With a stride, the patch is dealt into four planes by whether a pixel's row and column are even, so that each tap is
// again a shift along one of them. Two planes of 32 channels lie side by side in the rows of shared memory.

#include "detect/cuda/conv_line.cuh"

namespace followspot {
namespace {

constexpr int size = 3, taps = size * size, fetch_passes = 12;

/// Each block of a cluster takes `channels` of the input's.
template <int channels_, int stride_, int group_places, int groups, int split = 1>
struct Planes : LineTile<group_places, groups, 1, split> {
    static constexpr int channels = channels_, stride = stride_, pixel_bytes = channels * sizeof(__half);
    static constexpr int steps = divide_up(taps * channels, conv_step);
    /// Chunks that the threads copy into one row of shared memory, and rows that they fill at once.
    static constexpr int fetch_columns = std::min(stride * channels / chunk, row_chunks);
    static constexpr int fetch_rows = Planes::threads / fetch_columns;
    /// What a row of the image needs: two patches only where its even and odd pixels do not fit side by side.
    static constexpr int patches = divide_up(stride * channels, conv_step);
};

/// Shared memory holds the weights, the patches of odd rows (or of all, with no stride), those of even rows, and a
/// barrier. No tap reaches up to an even row, so those patches are shorter, and begin inside the patch before.
struct PlanesPlan {
    Line line;
    int patch_rows, first_even_row;
    int odd_at[2], even_at[2], barrier_at, shared_bytes;

    template <typename T>
    PlanesPlan(const LayerArgs& args, T /*planes*/) : line(args, T::places), odd_at{}, even_at{} {
        patch_rows = T::places + (size - T::stride) * (line.width.value + 1);
        first_even_row = line.width.value / 8 * 8;
        int end = T::steps * tap_bytes;
        const auto add = [&](int first_row) {
            const int start = end - first_row * row_bytes;
            end = start + round_up(patch_rows * row_bytes, swizzle_alignment);
            return start;
        };
        for (int patch = 0; patch < T::patches; ++patch) {
            odd_at[patch] = add(0);
            if (T::stride > 1) even_at[patch] = add(first_even_row);
        }
        barrier_at = std::max(end, T::sum_bytes);
        shared_bytes = swizzle_alignment + barrier_at + barrier_bytes;
    }
};

template <typename T>
__global__ void __launch_bounds__(T::threads, 1) planes_kernel(const LayerArgs args, const PlanesPlan plan) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    char* const shared = aligned_shared_memory();
    const unsigned weights = __cvta_generic_to_shared(shared), barrier = weights + plan.barrier_at;
    LineWork<T> work(plan.line);
    if (threadIdx.x == 0) {
        const int step_elements = round_up(args.out.channels, filter_padding) * conv_step;
        const __half* source = static_cast<const __half*>(args.weights) +
                               (blockIdx.z * T::steps * step_elements + work.first_filter * conv_step);
        expect_bulk_copy(barrier, T::steps * tap_bytes);
#pragma unroll
        for (int step = 0; step < T::steps; ++step)
            copy_in_bulk(weights + step * tap_bytes, source + step * step_elements, tap_bytes, barrier);
    }

    const int width = plan.line.width.value, row = threadIdx.x / T::fetch_columns,
              column = threadIdx.x % T::fetch_columns;
    int offsets[fetch_passes];
#pragma unroll
    for (int pass = 0; pass < fetch_passes; ++pass) {
        const int place = work.first_place - width - 1 + row + pass * T::fetch_rows;
        offsets[pass] = pixel_at<T::stride>(place, args, plan.line, args.in.width * args.in.height) * args.in.pitch;
    }
    const __half* source =
        static_cast<const __half*>(args.in.data) +
        (blockIdx.z * T::channels + column * chunk / T::channels * args.in.pitch + column * chunk % T::channels);
    const int to_odd_row = (T::stride - 1) * args.in.width * args.in.pitch;
    work.start(args, plan.line, offsets, [&] {
#pragma unroll
        for (int pass = 0; pass < fetch_passes; ++pass) {
            const int own_row = row + pass * T::fetch_rows;
            if (own_row >= plan.patch_rows) break;
            const unsigned to = weights + swizzled(row, column) + pass * T::fetch_rows * row_bytes;
#pragma unroll
            for (int patch = 0; patch < T::patches; ++patch) {
                const __half* even = source + (offsets[pass] + patch * args.in.pitch);
                copy_async<false>(to + plan.odd_at[patch], even + to_odd_row, offsets[pass] >= 0);
                if (T::stride > 1 && own_row >= width)
                    copy_async<false>(to + plan.even_at[patch], even, offsets[pass] >= 0);
            }
        }
    });

    const unsigned long long a = matrix_descriptor(weights);
    await_bulk_copy(barrier);
    begin_warpgroup_products();
#pragma unroll
    for (int tap = 0; tap < taps; ++tap) {
        const int y = tap / size, x = tap % size;
        const int in_row = T::stride > 1 && x != 1 ? T::pixel_bytes : 0, patch = in_row / row_bytes;
        const int shift = T::stride > 1 ? (y + 1) / 2 * width + (x + 1) / 2 : y * width + x;
        const unsigned long long b =
            matrix_descriptor(weights + (T::stride > 1 && y == 1 ? plan.even_at[patch] : plan.odd_at[patch]) +
                              (work.across * T::group_places + shift) * row_bytes + in_row % row_bytes);
#pragma unroll
        for (int offset = 0; offset < T::pixel_bytes; offset += 32) {
            const int weight = tap * T::pixel_bytes + offset;
            warpgroup_multiply_add<T::group_places>(
                work.sums, moved(a, weight / row_bytes * tap_bytes + weight % row_bytes), moved(b, offset));
        }
    }
    commit_warpgroup_products();
    work.finish(args, shared);
#endif
}

template <typename T>
ConvDemand demand_of(const LayerArgs& args, int split) {
    const bool suits = split == T::split && args.size == size && args.stride == T::stride && args.pad == 1 &&
                       args.dilation == 1 && args.in.channels == T::channels * split &&
                       args.in.width == args.out.width * T::stride && args.in.height == args.out.height * T::stride;
    if (!suits) return {};
    const PlanesPlan plan(args, T());
    if (plan.patch_rows > fetch_passes * T::fetch_rows) return {};
    return {plan.line.blocks() * split, static_cast<std::size_t>(plan.shared_bytes)};
}

template <typename T>
void launch_planes(const Queue& queue, const LayerArgs& args, int /*split*/) {
    const PlanesPlan plan(args, T());
    launch_on_line<T>(queue, planes_kernel<T>, args, plan, plan.shared_bytes);
}

template <typename... Tiles>
constexpr std::array tiles_of{ConvTile{ConvTile::Kind::patch, Tiles::places, line_filters, Tiles::threads, 1,
                                       demand_of<Tiles>, launch_planes<Tiles>}...};

}  // namespace

std::span<const ConvTile> planes_tiles() {
    return tiles_of<Planes<32, 1, 88, 4>, Planes<32, 2, 88, 4>, Planes<32, 2, 32, 2>, Planes<64, 2, 32, 1>,
                    Planes<64, 2, 88, 2>, Planes<64, 2, 88, 2, 2>, Planes<64, 2, 96, 2, 2>, Planes<64, 2, 88, 2, 4>,
                    Planes<64, 2, 96, 2, 8>>;
}

}  // namespace followspot
