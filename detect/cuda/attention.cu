// Self-attention in one pass, with a running softmax. A block takes one query of one head. Teams of eight threads
// take a key each, and a thread holds an eighth of the key and of the value.

#include "detect/cuda/device.cuh"

namespace followspot {
namespace {

constexpr int team = 8, teams = 16;

/// `count` values from `first` of `size`. `exact`: the size is a full team's worth, so one aligned load does.
template <typename T, int count, bool exact>
__device__ __forceinline__ void load_part(float (&to)[count], const T* from, int first, int size) {
    if constexpr (exact) {
        struct alignas(count * sizeof(T)) Part {
            T values[count];
        };
        const Part part = *reinterpret_cast<const Part*>(from + first);
#pragma unroll
        for (int i = 0; i < count; ++i) to[i] = static_cast<float>(part.values[i]);
    } else {
#pragma unroll
        for (int i = 0; i < count; ++i) to[i] = first + i < size ? static_cast<float>(from[first + i]) : 0;
    }
}

/// `pixels` is the length of an area.
template <typename T, int key_part, int value_part, bool exact>
__global__ void __launch_bounds__(team* teams)
    attention_kernel(const LayerArgs args, int key_size, int value_size, float scale, int pixels) {
    __shared__ float team_peak[teams], team_total[teams], team_sums[teams][team * value_part];
    const int pixel = args.pixels.begin + blockIdx.x, area = pixel - pixel % pixels;
    const int member = threadIdx.x % team, own_team = threadIdx.x / team,
              channel = blockIdx.y * (2 * key_size + value_size);
    await_inputs();

    float query[key_part], sums[value_part] = {}, peak = -1e30F, total = 0;
    load_part<T, key_part, exact>(query, element<T>(args.in, pixel, channel), member * key_part, key_size);
#pragma unroll 5
    for (int first = 0; first < pixels; first += teams) {
        const T* other = element<T>(args.in, area + min(first + own_team, pixels - 1), channel + key_size);
        float key[key_part], value[value_part], score = 0;
        load_part<T, key_part, exact>(key, other, member * key_part, key_size);
        load_part<T, value_part, exact>(value, other + key_size, member * value_part, value_size);
#pragma unroll
        for (int i = 0; i < key_part; ++i) score += query[i] * key[i];
#pragma unroll
        for (int distance = 1; distance < team; distance *= 2) score += __shfl_xor_sync(~0U, score, distance);
        score = first + own_team < pixels ? score * scale : -INFINITY;
        const float new_peak = fmaxf(peak, score), keep = __expf(peak - new_peak), weight = __expf(score - new_peak);
        peak = new_peak;
        total = total * keep + weight;
#pragma unroll
        for (int i = 0; i < value_part; ++i) sums[i] = sums[i] * keep + weight * value[i];
    }

    if (member == 0) {
        team_peak[own_team] = peak;
        team_total[own_team] = total;
    }
#pragma unroll
    for (int i = 0; i < value_part; ++i) team_sums[own_team][member * value_part + i] = sums[i];
    __syncthreads();
    if (static_cast<int>(threadIdx.x) >= value_size) return;
    float sum = total = 0;
    for (const float other : team_peak) peak = fmaxf(peak, other);
    for (int i = 0; i < teams; ++i) {
        const float weight = __expf(team_peak[i] - peak);
        total += weight * team_total[i];
        sum += weight * team_sums[i][threadIdx.x];
    }
    *element<T>(args.out, pixel, blockIdx.y * value_size + threadIdx.x) = narrowed<T>(sum / total);
}

}  // namespace

void launch_attention(const Queue& queue, const LayerArgs& args, int heads, float scale, int areas) {
    const int value_size = args.out.channels / heads, key_size = (args.in.channels / heads - value_size) / 2;
    with_element_type(queue, [&]<typename T>(T) {
        const bool usual = key_size == 4 * team && value_size == 8 * team;
        const bool square = key_size == 4 * team && value_size == 4 * team;  // As in YOLO12.
        launch(queue,
               usual    ? attention_kernel<T, 4, 8, true>
               : square ? attention_kernel<T, 4, 4, true>
                        : attention_kernel<T, 8, 16, false>,
               {dim3(args.pixels.end - args.pixels.begin, heads), team * teams}, args, key_size, value_size, scale,
               args.in.width * args.in.height / areas);
    });
}

}  // namespace followspot
