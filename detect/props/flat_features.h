#pragma once

#include <optional>
#include <vector>

#include "detect/props/flat_warp.h"
#include "detect/props/prop_tracker.h"

namespace followspot::flat {

/// SIFT keypoints, each with the map from its own upright unit frame to where it was found.
struct Features {
    std::vector<Homography> frames;
    cv::Mat descriptors;
};

/// A whole frame made small, with our own light taken out, for one search.
class Overview {
public:
    /// `prop_side_px` is the prop's size when it was taught. The smaller it is, the more detail is kept.
    Overview(const Frame& frame, const ProjectedLight& light, double prop_side_px);

    const cv::Mat& grey() const { return grey_; }
    const Homography& to_frame() const { return to_frame_; }

    /// In the frame's pixels. Found when they are first asked for.
    const Features& features();

private:
    cv::Mat grey_;
    Homography to_frame_;
    std::optional<Features> features_;
};

/// The keypoints of a print, as taught and as it would look at several tilts, which SIFT alone does not stand.
class TaughtFeatures {
public:
    explicit TaughtFeatures(const PropView& view);

    /// Where groups of matching keypoints put the prop. Two or three can be enough, so most of these are wrong.
    std::vector<Homography> candidates(Overview& overview) const;

private:
    Features features_;  ///< In the prop's unit square.
};

}  // namespace followspot::flat
