#pragma once

#include <array>

#include "track/constant_velocity_kalman.h"
#include "world/track.h"

namespace followspot {

/// Filters the four corners of a planar object, as offsets from its centre. Each corner keeps its index while the
/// object rotates, whatever order the detector gives them in. A copyable value that never allocates.
class CornerFilter {
public:
    /// `measured` is in any order, and `elapsed` is the time since the last call. Corners that were `refined` to a
    /// fraction of a pixel have less measurement noise.
    void correct(Quad measured, bool refined, Duration elapsed);

    Corners corners() const;

private:
    struct Corner {
        ConstantVelocityKalman x, y;
    };

    std::array<Corner, std::tuple_size_v<Quad>> corners_;
    bool initialised_ = false;
};

}  // namespace followspot
