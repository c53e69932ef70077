#pragma once

// The kernels before and after the network. Everything that varies from frame to frame lives in device memory, so
// that the same CUDA graphs serve every frame.

#include "detect/cuda/kernels.h"
#include "detect/model/head.h"
#include "world/yuv.h"

namespace followspot {

struct FrameArgs {
    const std::uint8_t* pixels;
    int channels;
    int stride_bytes;
    Fit fit;
    DetectOptions options;
    bool is_yuv;
    YuvLayout yuv;
};

/// The two pixels of a row or column from which resizing blends one, with OpenCV's weights.
struct Taps {
    static constexpr int whole = 2048;

    int first, second;
    int weight;  ///< Of the second.
};

constexpr Taps taps_for(int index, int length, int source_length) {
    // The exact position is ((2 index + 1) source_length - length) / (2 length).
    const int twice = std::max(0, (2 * index + 1) * source_length - length), first = twice / (2 * length);
    const int scaled = twice % (2 * length) * Taps::whole, below = scaled / (2 * length), rest = scaled % (2 * length);
    // A tie goes to the even number.
    return {first, std::min(first + 1, source_length - 1), below + (rest + below % 2 > length ? 1 : 0)};
}

/// The working memory of one frame's decoding.
struct DecodeState {
    /// Scores are ranked this many bits at a time when there are too many candidates.
    static constexpr int digit_bits = 10, digits = 3;

    FrameArgs frame;  ///< A copy: the next frame may be staged meanwhile.
    unsigned found;
    unsigned above_cut, at_cut;
    unsigned histograms[digits][1 << digit_bits];
    unsigned long long candidates[max_candidates];  ///< The score's bits, then the complement of cell and class.
};

struct InputArgs {
    const FrameArgs* frame;
    DecodeState* state;
    DeviceTensor out;
    PixelRange pixels;
    bool bgr;
    float scale;
    int padding;
};

/// Resizes, pads and converts the staged frame, with OpenCV's rounding, and resets the state.
void launch_input(const Queue& queue, const InputArgs& args);

struct DecodeArgs {
    HeadFormat format;
    /// In device memory. Views have one layout for every element type, and the kernels read them as theirs.
    const LevelView<float>* levels;
    int level_count;
    int cells;
    PrototypeView<float> prototypes;
    DecodeState* state;
    DetectionBlock* result;
};

/// Lists every class of every cell that scores above the threshold.
void launch_scoring(const Queue& queue, const DecodeArgs& args);

/// If the list overflowed, these passes narrow it to the best. Otherwise each ends at once.
inline constexpr int ranking_passes = DecodeState::digits;
void launch_ranking(const Queue& queue, const DecodeArgs& args, int pass);

/// Sorts, decodes boxes, suppresses, and decodes the keypoints of what is left.
void launch_suppression(const Queue& queue, const DecodeArgs& args);

void launch_masks(const Queue& queue, const DecodeArgs& args);

}  // namespace followspot
