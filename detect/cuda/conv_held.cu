// The 1x1 convolution on Hopper with its weights held in registers. It then needs so little shared memory that it fits
// a multiprocessor beside a 3x3 layer, and each fetches its weights while the other runs.

#include "detect/cuda/conv_line.cuh"

namespace followspot {
namespace {

/// A block takes `steps` runs of channels, and each of its two warpgroups half of every run.
template <int places, int steps_, int split = 1>
struct Held : LineTile<places, 1, 2, split> {
    static constexpr int steps = steps_, products = conv_step / 16 / Held::groups_deep;
    static constexpr int fetch_passes = divide_up(places, Held::rows_per_pass), patch_bytes = places * row_bytes;
    static constexpr int shared_bytes = swizzle_alignment + std::max(steps * patch_bytes, Held::sum_bytes);
};

struct HeldPlan {
    Line line;
};

template <typename T>
__global__ void __launch_bounds__(T::threads, T::steps > 8 ? 1 : 2)
    held_kernel(const LayerArgs args, const HeldPlan plan) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    char* const shared = aligned_shared_memory();
    const unsigned patches = __cvta_generic_to_shared(shared);
    LineWork<T> work(plan.line);
    const int first_channel = blockIdx.z * T::steps * conv_step, own_channel = work.deep * T::products * 16;
    const uint4* fragments =
        static_cast<const uint4*>(args.fragments) +
        fragment_index(work.first_filter + work.warp % 4 * 16, first_channel + own_channel, args.in.channels) +
        work.lane;
    unsigned weights[T::steps][T::products][4];
#pragma unroll
    for (int step = 0; step < T::steps; ++step) {
#pragma unroll
        for (int i = 0; i < T::products; ++i)
            load_fragment(weights[step][i], fragments + fragment_index(0, step * conv_step + i * 16, 0));
    }

    int offsets[T::fetch_passes];
#pragma unroll
    for (int pass = 0; pass < T::fetch_passes; ++pass)
        offsets[pass] = min(work.first_place + work.row + pass * T::rows_per_pass, args.pixels.end - 1) * args.in.pitch;
    const __half* source = static_cast<const __half*>(args.in.data) + (first_channel + work.column * chunk);
    work.start(args, plan.line, offsets, [&] {
#pragma unroll
        for (int pass = 0; pass < T::fetch_passes; ++pass) {
            const int row = work.row + pass * T::rows_per_pass;
            if (row >= T::places) break;
#pragma unroll
            for (int step = 0; step < T::steps; ++step)
                copy_async<false>(patches + step * T::patch_bytes + swizzled(row, work.column),
                                  source + offsets[pass] + step * conv_step);
        }
    });

    const unsigned long long b = matrix_descriptor(patches + own_channel * sizeof(__half));
    begin_warpgroup_products();
#pragma unroll
    for (int step = 0; step < T::steps; ++step) {
#pragma unroll
        for (int i = 0; i < T::products; ++i)
            warpgroup_multiply_add<T::places>(work.sums, weights[step][i], moved(b, step * T::patch_bytes + i * 32));
    }
    commit_warpgroup_products();
    work.finish(args, shared);
#endif
}

template <typename T>
ConvDemand demand_of(const LayerArgs& args, int split) {
    const bool suits = split == T::split && args.fragments != nullptr && args.stride == 1 && args.pad == 0 &&
                       args.in.channels == T::steps * split * conv_step && args.out.width == args.in.width;
    return suits ? ConvDemand{Line(args, T::places).blocks() * split, T::shared_bytes} : ConvDemand();
}

template <typename T>
void launch_held(const Queue& queue, const LayerArgs& args, int /*split*/) {
    launch_on_line<T>(queue, held_kernel<T>, args, HeldPlan{{args, T::places}}, T::shared_bytes);
}

template <typename... Tiles>
constexpr std::array tiles_of{ConvTile{ConvTile::Kind::held, Tiles::places, line_filters, Tiles::threads, Tiles::steps,
                                       demand_of<Tiles>, launch_held<Tiles>}...};

}  // namespace

std::span<const ConvTile> held_tiles() {
    return tiles_of<Held<48, 2>, Held<96, 2>, Held<24, 4>, Held<48, 4>, Held<48, 6>, Held<16, 8>, Held<24, 8>,
                    Held<32, 8>, Held<24, 12>, Held<16, 16>, Held<32, 8, 2>>;
}

}  // namespace followspot
