#pragma once

#include "track/path_filter.h"

namespace followspot {

/// Predicts four corners from the image alone. Their motion is split into a shift, a turn with a change of scale, and
/// what is left, so that the corners of something that spins go round and not off at a tangent. A copyable value.
class QuadFilter {
public:
    /// As `PathFilter::correct`. The corners must not all coincide.
    void correct(const Quad& corners, double seconds);

    std::array<Path, 4> paths() const;

private:
    PathFilter centre_, turn_and_scale_;
    std::array<PathFilter, 4> shape_;  ///< Each corner's offset from the centre, with the turn and the scale taken out.
    Quad last_offsets_{};
    double turn_ = 0;  ///< In radians, since the first measurement.
};

/// Whether four corners enclose an area and their sides turn one way only.
bool is_convex(const Quad& quad);

}  // namespace followspot
