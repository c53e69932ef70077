#pragma once

// The network's kernels, as the host sees them.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "detect/cuda/layout.h"
#include "detect/model/activation.h"

namespace followspot {

/// Where and how kernels are launched.
struct Queue {
    cudaStream_t stream = nullptr;
    bool half = true;      ///< Tensors and weights are FP16, otherwise FP32.
    bool overlap = false;  ///< A kernel may start before the one ahead ends, and waits only when it needs its data.
    int shared_bytes = 0;  ///< The most that a block may have.
    int multiprocessors = 1;
};

/// Some channels of a buffer.
struct DeviceTensor {
    void* data = nullptr;
    int pitch = 0;  ///< Elements from one pixel to the next.
    int channels = 0;
    int height = 0;
    int width = 0;
};

/// Output pixels, in reading order. A long layer is launched in parts, so that it fits a gap.
struct PixelRange {
    int begin = 0;
    int end = 0;
};

struct LayerArgs {
    DeviceTensor in, out;
    DeviceTensor addend;         ///< May be absent.
    bool addend_is_old = false;  ///< It was whole before the kernel ahead of this one began to write.
    PixelRange pixels;
    int size = 1, stride = 1, pad = 0, dilation = 1;
    Activation activation;
    const void* weights = nullptr;
    const float* bias = nullptr;
    const void* fragments = nullptr;  ///< The weights again, if the layer is 1x1 with whole steps of channels.
};

/// What a launch would take. It has no blocks if the variant cannot run the layer.
struct ConvDemand {
    int blocks = 0;
    std::size_t shared_bytes = 0;
};

/// One variant of the FP16 convolution.
struct ConvTile {
    /// `warp` and `warpgroup` gather any window. `warpgroup`, `patch` and `held` need Hopper's own matrix instructions.
    enum class Kind { warp, warpgroup, patch, held, direct } kind;
    int pixels, filters;
    int threads;
    int stages;
    ConvDemand (*demand)(const LayerArgs& args, int split);
    void (*launch)(const Queue& queue, const LayerArgs& args, int split);
};

std::span<const ConvTile> conv_tiles();
/// Those among them that suit only some layers.
std::span<const ConvTile> patch_tiles();
std::span<const ConvTile> planes_tiles();
std::span<const ConvTile> held_tiles();
std::span<const ConvTile> direct_tiles();

/// What the loaded code can do, which depends on what it was compiled for as well as on the card.
struct KernelFeatures {
    int architecture = 0;  ///< 86 for 8.6.
    bool warpgroup = false;
};
KernelFeatures kernel_features(cudaStream_t stream);

struct ConvChoice {
    int tile = 0;
    int split = 1;  ///< Blocks in a cluster that share one tile's inputs; above one from architecture 90.
    bool operator==(const ConvChoice&) const = default;
};

/// Weights are [step][filter][ConvOrder index within the step], with filters and the last step padded, and in FP16
/// swizzled.
void launch_conv_half(const Queue& queue, const LayerArgs& args, ConvChoice choice);
void launch_conv_float(const Queue& queue, const LayerArgs& args);

/// Weights are [tap][channel].
void launch_depthwise(const Queue& queue, const LayerArgs& args);
void launch_pool(const Queue& queue, const LayerArgs& args, bool average);

/// out = activation(in + addend), with `in` enlarged by `stride`. Also the copy, for any alignment.
void launch_sum(const Queue& queue, const LayerArgs& args);

/// `weights` holds, for each padded element of `out`, the offset of its source in `in`.
void launch_rearrange(const Queue& queue, const LayerArgs& args);

void launch_attention(const Queue& queue, const LayerArgs& args, int heads, float scale, int areas);

}  // namespace followspot
