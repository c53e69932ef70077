#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "world/geometry.h"

namespace followspot {

/// The name of the model that is compiled in, which finds balls, and cards with their corners.
inline constexpr const char* built_in_name = "builtin";

inline constexpr int max_detections = 512;
inline constexpr int max_keypoints = 32;
/// A mask is a square of this many cells a side, stretched over its detection's box.
inline constexpr int mask_side = 64;

struct Detection {
    Box box;  ///< Camera pixels, clipped to the image.
    float score;
    std::int32_t class_id;
    float mask_share;   ///< How much of the box the mask covers, 0 to 1.
    std::int32_t cell;  ///< Which of the network's output cells it came from.
};

struct Keypoint {
    float x, y;  ///< Camera pixels.
    float confidence;
};

/// One image's detections, best first. Kernels, the tracker and the shaders (`shaders/slot.glsl`) all use this
/// layout. Entries past `count` are stale.
struct DetectionBlock {
    std::uint32_t count;
    std::uint32_t overflow;        ///< Non-zero: there were too many candidates, and the best-scoring were kept.
    std::uint32_t keypoint_count;  ///< For each detection.
    std::uint32_t has_masks;
    Detection items[max_detections];
    Keypoint keypoints[max_detections][max_keypoints];
    std::uint8_t masks[max_detections][mask_side * mask_side];  ///< 0 outside the object, 255 inside.

    std::span<const Detection> detections() const { return {items, count}; }
};

struct DetectOptions {
    float threshold = 0.25F;  ///< Every class that scores above it is a candidate.
    float iou = 0.45F;        ///< A candidate goes if it overlaps a better one of its class by more.
    int max_count = 100;
};

}  // namespace followspot
