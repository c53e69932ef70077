#pragma once

#include <array>
#include <span>

#include "world/track.h"

namespace followspot {

inline constexpr std::size_t coco_keypoints = 17;

/// For each of COCO's keypoints, the next one toward the trunk. Shoulders and hips name each other.
inline constexpr std::array<std::size_t, coco_keypoints> coco_parents{5, 0, 0, 0, 0,  11, 12, 5, 6,
                                                                      7, 8, 5, 6, 11, 12, 13, 14};

/// The same keypoint on the other side of the body.
constexpr std::size_t coco_twin(std::size_t joint) {
    if (joint == 0) return 0;
    return joint % 2 == 1 ? joint + 1 : joint - 1;
}

/// When a pose has been seen.
struct PoseTiming {
    double elapsed_s = 0;   ///< Between the last two exposures.
    double interval_s = 0;  ///< The recent mean of that.
    double age_s = 0;       ///< Since the first.

    void advance(double seconds);
};

/// A joint's past, as its velocity averaged over several lengths of time. That form suits any camera rate, and a
/// detector's jump can be kept out of it.
struct JointMotion {
    static constexpr std::size_t memory_count = 7;

    Vec2 place;
    std::array<Vec2, memory_count> velocities{};  ///< Pixels a second.
    double roughness_px = 0;                      ///< The mean error of `velocity` over one frame.

    /// Over the last few frames.
    Vec2 velocity() const { return velocities[1]; }
};

/// Adds to each joint's past the step that it made in `timing.elapsed_s`. It leaves the places alone.
void remember_steps(std::span<JointMotion> joints, std::span<const Vec2> steps, const PoseTiming& timing);

/// Sets the path of each of `pose` with a small neural network, from that joint's past and, in a COCO pose, from its
/// neighbours'. The paths turn, mirror and scale with the picture. `trunk_px` is from the shoulders to the hips.
void predict_paths(std::span<const JointMotion> joints, const PoseTiming& timing, double trunk_px,
                   std::span<Joint> pose);

}  // namespace followspot
