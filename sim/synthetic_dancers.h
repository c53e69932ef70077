#pragma once

#include <array>
#include <vector>

#include "world/world_state.h"

namespace followspot {

/// Made-up dancers with poses and masks, as a perfect detector would see them. They fill an image whatever their
/// number.
class SyntheticDancers {
public:
    SyntheticDancers(int count, Size image);

    void detect(double seconds, DetectionBlock& block) const;

    /// Tracks for that block, seen at `now` and fully lit.
    void track(double seconds, TimePoint now, WorldState& world) const;

private:
    /// From (0, 0) to (1, 1) across a dancer's box.
    struct Pose {
        std::array<Vec2, 17> joints;
        std::vector<std::uint8_t> mask;
    };

    const Pose& pose_of(int dancer, double seconds) const;
    Box box_of(int dancer, double seconds) const;

    int count_;
    Size image_;
    int columns_;
    std::vector<Pose> poses_;
};

}  // namespace followspot
