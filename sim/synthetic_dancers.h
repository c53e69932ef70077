#pragma once

#include <vector>

#include "world/world_state.h"

namespace followspot {

/// Made-up dancers with poses and masks, as a perfect detector would see them. They fill an image whatever their
/// number.
class SyntheticDancers {
public:
    /// The slim ones are the load that `bench looks` has in every release. They cannot be outlined.
    enum class Build { natural, slim };

    SyntheticDancers(int count, Size image, Build build = Build::natural);

    void detect(double seconds, DetectionBlock& block) const;

    /// Tracks for that block, seen at `now` and fully lit.
    void track(double seconds, TimePoint now, WorldState& world) const;

    /// Gives those tracks silhouettes with their flow, as far as the limit on those goes.
    void outline(double seconds, WorldState& world) const;

private:
    Box box_of(int dancer, double seconds) const;

    int count_;
    Build build_;
    Size image_;
    int columns_;
    std::vector<std::vector<std::uint8_t>> masks_;  ///< At even steps through the dance.
};

}  // namespace followspot
