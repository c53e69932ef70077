#pragma once

#include <vector>

#include "track/constant_velocity_kalman.h"
#include "world/track.h"

namespace followspot {

/// Follows the four corners of a flat thing, from its centre. Each keeps its place in the order as the thing turns,
/// whichever the detector names first.
class CornerFilter {
public:
    /// `seen` is in any order, and `elapsed` is since the last call. Corners that are `refined` are believed more.
    void correct(Quad seen, bool refined, Duration elapsed);

    Corners corners() const;

private:
    std::vector<ConstantVelocityKalman> axes_;  ///< x and y of each corner; none before the first sight.
};

}  // namespace followspot
