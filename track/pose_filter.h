#pragma once

#include <span>
#include <vector>

#include "track/pose_network.h"

namespace followspot {

/// Follows the keypoints of one object, and gives each a path ahead.
///
/// It first takes out what a detector gets wrong: a joint that jumps, left and right that change places, a joint that
/// is hidden. A jump or a swap that lasts is followed, but is never taken for speed. COCO's 17 keypoints are predicted
/// with help from their neighbours, and any other number one by one. A copyable value that reads no clock.
class PoseFilter {
public:
    /// Takes up to `max_keypoints`, in pixels. Their box gives the scale where no bone does. A pose that is no newer
    /// than the last is ignored; one with another number of keypoints, or after a long gap, starts afresh.
    void correct(std::span<const Keypoint> seen, TimePoint exposure, Vec2 box_size);

    /// Paths from `exposure()` on. Empty until there has been a pose.
    std::vector<Joint> predict() const;

    TimePoint exposure() const { return exposure_; }

private:
    /// What the detector has said of one joint.
    struct Sighting {
        Vec2 place, velocity;  ///< As last detected, whether it was believed or not.
        bool visible = false;  ///< In that frame.
        double doubted_s = 0;  ///< How long it has been hidden, or away from where it was expected.
        double swapped_s = 0;  ///< How long it has been where its twin was expected.
        double jumps = 0;      ///< How many it has made of late.
        float confidence = 0;
    };

    void restart(std::span<const Keypoint> seen, Vec2 box_size);
    void measure_trunk(std::span<const Keypoint> seen, Vec2 box_size, double gain);
    double gate_px(std::size_t joint) const;
    double surprise_px(std::size_t joint, const Keypoint& seen) const;
    void undo_swaps(std::span<Keypoint> seen);
    void follow(std::span<const Keypoint> seen);

    std::vector<JointMotion> joints_;
    std::vector<Sighting> sightings_;
    PoseTiming timing_;
    TimePoint exposure_;
    double trunk_px_ = 0;
};

}  // namespace followspot
