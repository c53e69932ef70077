#pragma once

#include "track/path_filter.h"
#include "track/plane_pose.h"
#include "world/prop_path.h"

namespace followspot {

/// Follows and predicts the pose of a rectangle of known size, from its corners in a calibrated camera's image.
/// A copyable value that reads no clock.
class PlaneFilter {
public:
    /// As `PathFilter::correct`. The corners are convex, and in the pixels of an image with that framing.
    void correct(const Quad& corners, Vec2 size_m, const PinholeModel& lens, const Framing& framing, double seconds);

    /// Its corners and its surfaces, but not its box.
    PropPath path() const;

    /// Of its centre in the venue, at the last measurement.
    Vec3 position() const;

private:
    /// Where the filters put it.
    PlanePose pose(Vec2 centre, Vec2 tilt, Vec2 turn_and_distance) const;
    PlanePose choose(const std::array<PoseFit, 2>& fits, double seconds);
    Vec2 to_ideal(Vec2 pixel) const;
    Vec2 to_pixel(Vec3 point) const;
    Vec3 to_venue(Vec3 direction) const;

    PinholeModel lens_;
    Affine to_lens_, from_lens_;  ///< Between the image's pixels and the lens's.
    Vec2 size_m_;                 ///< The width is negative if it is seen from behind, or in a mirror.
    bool has_begun_ = false;
    PathFilter centre_, tilt_, turn_and_distance_;
    double turn_ = 0;  ///< Counts whole turns too.
    /// How far the corners have of late been from a true rectangle's. That comes from how they were clicked, or from a
    /// bent board, and is where the content belongs all the same.
    Quad misfit_{};
    double usual_error_px2_ = 0;  ///< Of the better solution.
    double doubt_ = 0;            ///< The logarithm of the odds that the other solution is the true one.
};

}  // namespace followspot
