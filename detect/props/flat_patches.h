#pragma once

#include <optional>
#include <vector>

#include "detect/props/flat_warp.h"

namespace followspot::flat {

/// One row of a patch fills a vector register.
inline constexpr int patch_side = 16;

/// The sum of absolute differences of two patches in 8-bit pictures, given by their top left corners.
int patch_distance(const cv::Mat& a, cv::Point in_a, const cv::Mat& b, cv::Point in_b);

/// A small square of a taught picture that has print in it.
struct Patch {
    cv::Point corner;
    /// Its structure tensor, scaled to a largest eigenvalue of 1: a straight line tells nothing along its length.
    cv::Matx22d directions;

    Vec2 centre() const { return {corner.x + patch_side / 2.0, corner.y + patch_side / 2.0}; }
};

/// Where a patch was found. Both places are in pixels from the prop's top left corner.
struct PatchMatch {
    Vec2 from, to;
    cv::Matx22d directions;
    double correlation = 0;
};

/// The taught print at one resolution, cut into patches.
class PatchSet {
public:
    /// The patches overlap, and are about `spacing` pixels apart.
    PatchSet(const Frame& picture, const Homography& place, cv::Size size, int spacing);

    cv::Size size() const { return grid_.inner; }
    const std::vector<Patch>& patches() const { return patches_; }

    /// The print as it was taught, mono or RGB.
    cv::Mat colours() const { return colours_(grid_.inside()); }

    /// Looks for a patch in a normalised picture of the same resolution, up to `reach` pixels from its own place.
    /// The picture's margin must be wider than that.
    std::optional<PatchMatch> find(const Patch& patch, const cv::Mat& seen, int margin, int reach,
                                   bool may_be_blurred) const;

private:
    Grid grid_;
    cv::Mat colours_, normalised_;
    std::vector<cv::Mat> blurred_;  ///< Like `normalised_`, after motion in several directions and at several speeds.
    std::vector<Patch> patches_;
};

/// A homography that most of the matches agree with.
struct PatchFit {
    Homography motion;   ///< Of the unit square.
    double support = 0;  ///< The number of matches that agree, in which a poor one counts for less than 1.
};

/// Where the matches leave it open, as when most of the prop is hidden, the motion has no shear and no perspective.
/// `freedom` scales how much of those is expected.
PatchFit fit_motion(const std::vector<PatchMatch>& matches, cv::Size size, double freedom);

/// The same for matches that agree well enough to give a `rough` motion, which is in their pixels.
PatchFit refine_motion(const std::vector<PatchMatch>& matches, cv::Size size, double freedom, const Homography& rough);

}  // namespace followspot::flat
