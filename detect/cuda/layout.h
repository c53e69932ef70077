#pragma once

// How tensors and weights lie in GPU memory. Tensors are NHWC, and every pixel's channels are padded to whole chunks.
// Padding always holds finite numbers, and meets only zero weights.

namespace followspot {

/// Channels are read and written this many at a time: 16 bytes in half precision.
inline constexpr int chunk = 8;
/// A convolution takes its inputs in steps of this many.
inline constexpr int conv_step = 64;
/// Filters are padded to a multiple of the widest tile.
inline constexpr int filter_padding = 128;

constexpr int divide_up(int value, int by) {
    return (value + by - 1) / by;
}
constexpr int round_up(int value, int to) {
    return divide_up(value, to) * to;
}

/// The eight chunks of a step are permuted by the row's number, so that a column of chunks meets every bank of shared
/// memory once. FP16 weights are stored so already, and can be copied there as they lie.
constexpr int swizzled_chunk(int row, int column) {
    return (column ^ row) & 7;
}

/// FP16 weights of a 1x1 convolution are also stored as a warp holds them for a product: 16 filters by 16 channels in
/// one chunk for each of its threads. This is the first of those chunks.
constexpr int fragment_index(int filter, int channel, int channels) {
    return (filter / 16 * (channels / 16) + channel / 16) * 32;
}

/// How a dense convolution orders the inputs of one output. They come in chunks: first `run` chunks of channels,
/// then the window's next tap, and after the last tap the next run. So the taps re-read pixels while they are in L1.
struct ConvOrder {
    int taps, run, chunks;

    constexpr ConvOrder(int size, int channels)
        : taps(size * size),
          run(divide_up(channels, chunk) % (conv_step / chunk) == 0 ? conv_step / chunk : divide_up(channels, chunk)),
          chunks(taps * divide_up(channels, chunk)) {}

    constexpr int steps() const { return divide_up(chunks * chunk, conv_step); }
    constexpr int index(int tap, int channel) const {
        return (channel / (run * chunk) * taps + tap) * run * chunk + channel % (run * chunk);
    }
};

}  // namespace followspot
