// From the head's maps to detections, with no count ever read by the host.

#include "detect/cuda/device.cuh"
#include "detect/cuda/frame_kernels.h"

// Lets a kernel index its arguments without a copy of them for each thread.
#if __CUDA_ARCH__ >= 700
#define FOLLOWSPOT_IN_PLACE __grid_constant__
#else
#define FOLLOWSPOT_IN_PLACE
#endif

namespace followspot {
namespace {

using Candidate = unsigned long long;

constexpr int scan_threads = 256;
constexpr int threads_per_cell = 8;
constexpr int bins = 1 << DecodeState::digit_bits;
constexpr int suppression_threads = 1024;
constexpr int candidates_per_thread = max_candidates / suppression_threads;

template <typename T>
__device__ const LevelView<T>& level_at(const DecodeArgs& args, int cell) {
    return level_of(reinterpret_cast<const LevelView<T>*>(args.levels), args.level_count, cell);
}

/// Calls `found(score's bits, candidate)` for this thread's share of the scores above the threshold.
template <typename T, typename Found>
__device__ void scan(const DecodeArgs& args, Found found) {
    const float threshold = args.state->frame.options.threshold;
    for (int cell = (blockIdx.x * scan_threads + threadIdx.x) / threads_per_cell; cell < args.cells;
         cell += gridDim.x * scan_threads / threads_per_cell) {
        const LevelView<T> level = level_at<T>(args, cell);
        score_cell(args.format, level, cell - level.first_cell, threshold, threadIdx.x % threads_per_cell,
                   threads_per_cell, [&](int class_id, float score) {
                       const unsigned bits = __float_as_uint(score);
                       found(bits,
                             Candidate{bits} << 32 | ~static_cast<unsigned>(cell * args.format.classes + class_id));
                   });
    }
}

/// A score of at most 1 has 30 significant bits, which order it like an integer. Digit 0 is the highest.
__device__ unsigned leading_digits(unsigned bits, int count) {
    return bits >> (DecodeState::digits - count) * DecodeState::digit_bits;
}

template <typename T>
__global__ void __launch_bounds__(scan_threads) scoring_kernel(const FOLLOWSPOT_IN_PLACE DecodeArgs args) {
    await_inputs();
    DecodeState& state = *args.state;
    scan<T>(args, [&](unsigned bits, Candidate candidate) {
        if (const unsigned index = atomicAdd(&state.found, 1); index < max_candidates)
            state.candidates[index] = candidate;
        atomicAdd(&state.histograms[0][leading_digits(bits, 1)], 1);
    });
}

/// A radix selection. With `known` digits of the lowest score to keep settled, counts the next digit; with all of
/// them settled, fills the list again.
template <typename T>
__global__ void __launch_bounds__(scan_threads) ranking_kernel(const DecodeArgs args, int known) {
    __shared__ unsigned histogram[bins], cut, better;
    await_inputs();
    DecodeState& state = *args.state;
    if (state.found <= max_candidates) return;

    if (threadIdx.x == 0) cut = better = 0;
    for (int digit = 0; digit < known; ++digit) {
        for (int i = threadIdx.x; i < bins; i += scan_threads) histogram[i] = state.histograms[digit][i];
        __syncthreads();
        if (threadIdx.x == 0) {
            int bin = bins - 1;
            unsigned count = better;
            while (bin > 0 && count + histogram[bin] < max_candidates) count += histogram[bin--];
            better = count;
            cut = cut * bins + bin;
        }
        __syncthreads();
    }
    scan<T>(args, [&](unsigned bits, Candidate candidate) {
        if (known < DecodeState::digits) {
            if (leading_digits(bits, known) == cut)
                atomicAdd(&state.histograms[known][leading_digits(bits, known + 1) % bins], 1);
        } else if (bits >= cut) {
            const unsigned index = bits > cut ? atomicAdd(&state.above_cut, 1) : better + atomicAdd(&state.at_cut, 1);
            if (index < max_candidates) state.candidates[index] = candidate;
        }
    });
}

/// A bitonic sort, best first, of a power of two of candidates.
__device__ void sort(Candidate* list, int count) {
    for (int run = 2; run <= count; run *= 2) {
        for (int distance = run / 2; distance > 0; distance /= 2) {
            for (int pair = threadIdx.x; pair < count / 2; pair += suppression_threads) {
                const int low = 2 * pair - (pair & (distance - 1)), high = low + distance;
                const Candidate a = list[low], b = list[high];
                if ((a < b) == ((low & run) == 0)) {
                    list[low] = b;
                    list[high] = a;
                }
            }
            __syncthreads();
        }
    }
}

template <typename T>
__global__ void __launch_bounds__(suppression_threads) suppression_kernel(const FOLLOWSPOT_IN_PLACE DecodeArgs args) {
    __shared__ Candidate list[max_candidates];
    __shared__ int winners[max_detections + 1];  // The rank of each detection kept.
    __shared__ Detection winner;
    for (int i = threadIdx.x; i <= max_detections; i += suppression_threads) winners[i] = max_candidates;
    await_inputs();
    const DecodeState& state = *args.state;
    const FrameArgs frame = state.frame;
    const int count = min(state.found, max_candidates), padded = count < 2 ? count : 1 << (32 - __clz(count - 1));
    for (int i = threadIdx.x; i < padded; i += suppression_threads) list[i] = i < count ? state.candidates[i] : 0;
    __syncthreads();
    sort(list, padded);

    Detection own[candidates_per_thread];
    bool alive[candidates_per_thread];
#pragma unroll
    for (int i = 0; i < candidates_per_thread; ++i) {
        const int rank = i * suppression_threads + threadIdx.x;
        if (!(alive[i] = rank < count)) continue;
        const int id = ~static_cast<unsigned>(list[rank]), cell = id / args.format.classes;
        const LevelView<T>& level = level_at<T>(args, cell);
        own[i] = {decode_box(args.format, level, cell - level.first_cell), __uint_as_float(list[rank] >> 32),
                  id % args.format.classes, 0, cell};
    }

    DetectionBlock& result = *args.result;
    int kept = 0;
    for (; kept < frame.options.max_count; ++kept) {
#pragma unroll
        for (int i = 0; i < candidates_per_thread; ++i) {
            const unsigned standing = __ballot_sync(~0U, alive[i]);
            if (standing != 0 && threadIdx.x % 32 == 0)
                atomicMin(&winners[kept], i * suppression_threads + threadIdx.x + __ffs(standing) - 1);
        }
        __syncthreads();
        const int best = winners[kept];
        if (best == max_candidates) break;
#pragma unroll
        for (int i = 0; i < candidates_per_thread; ++i) {
            if (best != static_cast<int>(i * suppression_threads + threadIdx.x)) continue;
            alive[i] = false;
            Detection found = winner = own[i];
            found.box = frame.fit.image_box(found.box);
            result.items[kept] = found;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < candidates_per_thread; ++i) {
            if (args.format.needs_nms && alive[i] && own[i].class_id == winner.class_id &&
                iou(own[i].box, winner.box) > frame.options.iou)
                alive[i] = false;
        }
    }

    const int keypoints = args.format.keypoints;
    for (int i = threadIdx.x; i < kept * keypoints; i += suppression_threads) {
        const int cell = ~static_cast<unsigned>(list[winners[i / keypoints]]) / args.format.classes;
        const LevelView<T>& level = level_at<T>(args, cell);
        result.keypoints[i / keypoints][i % keypoints] =
            decode_keypoint(args.format, level, cell - level.first_cell, i % keypoints, frame.fit);
    }
    if (threadIdx.x == 0) {
        result.count = kept;
        result.overflow = state.found > max_candidates;
        result.keypoint_count = keypoints;
        result.has_masks = args.format.mask_coefficients > 0;
    }
}

template <typename T>
__global__ void __launch_bounds__(scan_threads) mask_kernel(const FOLLOWSPOT_IN_PLACE DecodeArgs args) {
    __shared__ float coefficients[max_mask_coefficients];
    await_inputs();
    DetectionBlock& result = *args.result;
    const int index = blockIdx.x * scan_threads + threadIdx.x;
    for (unsigned item = blockIdx.y; item < result.count; item += gridDim.y) {
        Detection& detection = result.items[item];
        const LevelView<T>& level = level_at<T>(args, detection.cell);
        if (static_cast<int>(threadIdx.x) < args.format.mask_coefficients)
            coefficients[threadIdx.x] = level.extra.at(detection.cell - level.first_cell, threadIdx.x);
        __syncthreads();
        const PrototypeView<T> prototypes{
            args.prototypes.grid,
            {reinterpret_cast<const T*>(args.prototypes.values.data), args.prototypes.values.cell_step, 1}};
        const std::uint8_t value = decode_mask_cell(prototypes, coefficients, args.format.mask_coefficients,
                                                    detection.box, args.state->frame.fit, index);
        result.masks[item][index] = value;
        const int inside = __syncthreads_count(value >= mask_inside);
        if (threadIdx.x == 0) atomicAdd(&detection.mask_share, static_cast<float>(inside) / (mask_side * mask_side));
    }
}

LaunchShape scan_shape(const DecodeArgs& args, int most_blocks) {
    return {dim3(std::min(divide_up(args.cells, scan_threads / threads_per_cell), most_blocks)), scan_threads};
}

}  // namespace

void launch_scoring(const Queue& queue, const DecodeArgs& args) {
    with_element_type(queue, [&]<typename T>(T) { launch(queue, scoring_kernel<T>, scan_shape(args, 2048), args); });
}

void launch_ranking(const Queue& queue, const DecodeArgs& args, int pass) {
    with_element_type(queue,
                      [&]<typename T>(T) { launch(queue, ranking_kernel<T>, scan_shape(args, 256), args, pass + 1); });
}

void launch_suppression(const Queue& queue, const DecodeArgs& args) {
    with_element_type(queue,
                      [&]<typename T>(T) { launch(queue, suppression_kernel<T>, {1, suppression_threads}, args); });
}

void launch_masks(const Queue& queue, const DecodeArgs& args) {
    constexpr int masks_at_once = 16;
    with_element_type(queue, [&]<typename T>(T) {
        launch(queue, mask_kernel<T>, {dim3(mask_side * mask_side / scan_threads, masks_at_once), scan_threads}, args);
    });
}

}  // namespace followspot
