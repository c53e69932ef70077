#pragma once

// A dense convolution is a matrix product whose left side is gathered from the image on the fly. The inner loop is
// bound by the instructions that it issues, so a gather is cut down to one addition and one test of bits.

#include "detect/cuda/device.cuh"

namespace followspot {

/// Half of an address: an offset in elements, and a bit for each row (low half) and column (high half) of the window.
/// For a pixel the bits mark what lies outside the image; for a chunk, where in the window it is.
struct alignas(8) GatherPart {
    int offset;
    unsigned bits;
};

struct ConvGather {
    Divisor width, run, taps, size;
    int chunks, steps;

    explicit ConvGather(const LayerArgs& args) : ConvGather(args, ConvOrder(args.size, args.in.channels)) {}

    /// A pixel past the end of the range is all outside, and so reads zeros.
    __device__ __forceinline__ GatherPart of_pixel(const LayerArgs& args, int pixel) const {
        if (pixel >= args.pixels.end) return {0, ~0U};
        const int top = width.take_from(pixel) * args.stride - args.pad, left = pixel * args.stride - args.pad;
        unsigned bits = past_the_end;
#pragma unroll 1
        for (int i = 0; i < args.size; ++i) {
            bits |= (static_cast<unsigned>(top + i * args.dilation) >= static_cast<unsigned>(args.in.height)) << i;
            bits |= (static_cast<unsigned>(left + i * args.dilation) >= static_cast<unsigned>(args.in.width))
                    << (16 + i);
        }
        return {(top * args.in.width + left) * args.in.pitch, bits};
    }

    __device__ __forceinline__ GatherPart of_chunk(const LayerArgs& args, int index) const {
        if (index >= chunks) return {0, past_the_end};
        int column = run.take_from(index);
        const int block = taps.take_from(column), row = size.take_from(column);
        return {(row * args.in.width + column) * args.dilation * args.in.pitch + (block * run.value + index) * chunk,
                1U << row | 1U << (16 + column)};
    }

    static __device__ __forceinline__ bool is_inside(GatherPart pixel, GatherPart part) {
        return (pixel.bits & part.bits) == 0;
    }

private:
    static constexpr unsigned past_the_end = 1U << 15;  ///< No convolution's window has this many rows.

    ConvGather(const LayerArgs& args, ConvOrder order)
        : width(args.out.width),
          run(order.run),
          taps(order.taps),
          size(args.size),
          chunks(order.chunks),
          steps(order.steps()) {}
};

}  // namespace followspot
