#pragma once

// What all kernels share.

#include <cuda_fp16.h>

#include <type_traits>

#include "detect/cuda/kernels.h"
#include "gpu/cuda_objects.h"

namespace followspot {

/// Waits for the kernels before, and lets the next one start its preamble. Every thread must call this before it
/// touches a tensor or returns; weights, and what was whole before the kernel ahead began, may be read earlier. That
/// makes the end of a kernel imply the end of all before it, which the reuse of the arena depends on.
__device__ __forceinline__ void await_inputs() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

struct LaunchShape {
    dim3 blocks;
    int threads = 256;
    std::size_t shared_bytes = 0;
    unsigned cluster_depth = 1;
};

template <typename... Parameters, typename... Arguments>
void launch(const Queue& queue, void (*kernel)(Parameters...), const LaunchShape& shape,
            const Arguments&... arguments) {
    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config{shape.blocks, dim3(shape.threads), shape.shared_bytes, queue.stream, attributes, 0};
    if (queue.overlap) {
        attributes[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (shape.cluster_depth > 1) {
        attributes[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
        attributes[config.numAttrs++].val.clusterDim = {1, 1, shape.cluster_depth};
    }
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

template <typename Kernel>
void allow_all_shared_memory(const Queue& queue, Kernel* kernel) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, queue.shared_bytes),
          "reserving shared memory");
}

/// Calls `work` with a value of the queue's element type.
template <typename Work>
void with_element_type(const Queue& queue, Work work) {
    if (queue.half) {
        work(__half());
    } else {
        work(float());
    }
}

/// Division by a number known at launch, in a multiplication and a shift. For dividends below 2^31.
struct Divisor {
    int value;
    unsigned multiplier = 0;
    int shift = 0;

    explicit Divisor(int divisor) : value(divisor) {
        while ((1LL << shift) < divisor) ++shift;
        multiplier = static_cast<unsigned>((1ULL << 32) * ((1ULL << shift) - divisor) / divisor + 1);
    }

    /// Returns the quotient and leaves the remainder in `number`.
    __device__ __forceinline__ int take_from(int& number) const {
        const int quotient = (__umulhi(number, multiplier) + number) >> shift;
        number -= quotient * value;
        return quotient;
    }
};

/// One chunk of channels as it lies in memory.
template <typename T>
struct alignas(16) Packed {
    T values[chunk];
};

template <typename T>
__device__ __forceinline__ Packed<T> load_packed(const T* from) {
    Packed<T> packed;
#pragma unroll
    for (unsigned i = 0; i < sizeof packed / sizeof(uint4); ++i)
        reinterpret_cast<uint4*>(&packed)[i] = reinterpret_cast<const uint4*>(from)[i];
    return packed;
}

/// Saturates, so that padding can never hold an infinity.
template <typename T>
__device__ __forceinline__ T narrowed(float value) {
    constexpr float largest = std::is_same_v<T, __half> ? 65504.0F : 1e30F;
    return static_cast<T>(fminf(fmaxf(value, -largest), largest));
}

__device__ __forceinline__ float fast_sigmoid(float x) {
    return __fdividef(1, 1 + __expf(-x));
}

/// Calls `each` with the activation as a function of a value and its index, unless there is none.
template <typename Each>
__device__ __forceinline__ void activate(Activation activation, Each each) {
    using Kind = Activation::Kind;
    if (activation.kind == Kind::silu) {
        each([](float x, int) { return x * fast_sigmoid(x); });
    } else if (activation.kind == Kind::leaky) {
        each([&](float x, int) { return x > 0 ? x : x * activation.slope; });
    } else if (activation.kind == Kind::sigmoid) {
        each([](float x, int) { return fast_sigmoid(x); });
    } else if (activation.kind == Kind::mish) {
        each([](float x, int) {
            const float e = __expf(fminf(x, 20)), n = e * (e + 2);
            return x * __fdividef(n, n + 2);
        });
    } else if (activation.kind == Kind::hard_swish) {
        each([](float x, int) { return x * __saturatef(x * (1.0F / 6) + 0.5F); });
    } else if (activation.kind == Kind::relu6) {
        each([](float x, int) { return fminf(fmaxf(x, 0), 6); });
    }
}

/// One chunk of channels being worked on.
struct Lanes {
    float values[chunk];

    template <typename Function>
    __device__ __forceinline__ void each(Function function) {
#pragma unroll
        for (int i = 0; i < chunk; ++i) values[i] = function(values[i], i);
    }

    template <typename T>
    __device__ __forceinline__ void add(const Packed<T>& packed) {
        each([&](float x, int i) { return x + static_cast<float>(packed.values[i]); });
    }

    __device__ __forceinline__ void activate(Activation activation) {
        followspot::activate(activation, [&](auto function) { each(function); });
    }

    template <typename T>
    __device__ __forceinline__ void store(T* to) const {
        Packed<T> packed;
#pragma unroll
        for (int i = 0; i < chunk; ++i) packed.values[i] = narrowed<T>(values[i]);
#pragma unroll
        for (unsigned i = 0; i < sizeof packed / sizeof(uint4); ++i)
            reinterpret_cast<uint4*>(to)[i] = reinterpret_cast<const uint4*>(&packed)[i];
    }
};

template <typename T>
__device__ __forceinline__ T* element(const DeviceTensor& tensor, int pixel, int channel) {
    return static_cast<T*>(tensor.data) + (static_cast<long long>(pixel) * tensor.pitch + channel);
}

template <typename T>
__device__ __forceinline__ Packed<T> load_addend(const LayerArgs& args, int pixel, int channel) {
    return args.addend.data ? load_packed(element<T>(args.addend, pixel, channel)) : Packed<T>{};
}

/// The end of every convolution, after the bias.
template <typename T>
__device__ __forceinline__ void finish_conv(const LayerArgs& args, Lanes sum, const Packed<T>& addend, int pixel,
                                            int channel) {
    sum.activate(args.activation);
    sum.add(addend);
    sum.store(element<T>(args.out, pixel, channel));
}

}  // namespace followspot
