#pragma once

// A dense convolution is a matrix product whose left side is gathered from the image on the fly.

#include "detect/cuda/device.cuh"

namespace followspot {

/// The top left of an output pixel's window, in the input.
struct WindowOrigin {
    int x, y;
};

/// Where one chunk of a window lies, from its origin.
struct WindowChunk {
    int x, y, channel;
};

struct ConvGather {
    Divisor width, run, taps, size;
    int chunks, steps;

    explicit ConvGather(const LayerArgs& args) : ConvGather(args, ConvOrder(args.size, args.in.channels)) {}

    /// A pixel past the end of the range gets a window that is outside the image, and so reads zeros.
    __device__ __forceinline__ WindowOrigin origin(const LayerArgs& args, int pixel) const {
        const bool wanted = pixel < args.pixels.end;
        const int row = width.take_from(pixel);
        return {pixel * args.stride - args.pad, wanted ? row * args.stride - args.pad : outside};
    }

    __device__ __forceinline__ WindowChunk locate(const LayerArgs& args, int index) const {
        const bool wanted = index < chunks;
        int tap = run.take_from(index);
        const int block = taps.take_from(tap);
        const int row = size.take_from(tap);
        return {tap * args.dilation, wanted ? row * args.dilation : outside, (block * run.value + index) * chunk};
    }

    /// Null outside the image.
    template <typename T>
    static __device__ __forceinline__ const T* address(const DeviceTensor& in, WindowOrigin origin, WindowChunk part) {
        const int x = origin.x + part.x, y = origin.y + part.y;
        const bool inside = static_cast<unsigned>(x) < static_cast<unsigned>(in.width) && static_cast<unsigned>(y) < static_cast<unsigned>(in.height);
        return inside ? element<T>(in, y * in.width + x, part.channel) : nullptr;
    }

private:
    static constexpr int outside = -(1 << 15);

    ConvGather(const LayerArgs& args, ConvOrder order) : width(args.out.width), run(order.run), taps(order.taps), size(args.size), chunks(order.chunks), steps(order.steps()) {}
};

}  // namespace followspot
