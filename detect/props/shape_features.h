#pragma once

#include "detect/props/shape_patch.h"

namespace followspot {

inline constexpr int cell_px = 4;
inline constexpr int gradient_channels = 18, feature_channels = gradient_channels + 3;

/// For each square cell of a picture, `feature_channels` floats: a histogram of oriented gradients (HOG) normalised
/// by the contrast around it, then the logarithm of its brightness, and two of colour ratios. A change in the
/// strength or colour of the light only adds a constant to the last three.
cv::Mat cell_features(const cv::Mat3b& pixels);

/// Quicker than OpenCV's for short rows.
float dot(const float* a, const float* b, int count);

/// How a box and a rim round it look, whatever its size and the light.
class Descriptor {
public:
    /// It is made from the box grown by this factor, resampled to this size.
    static constexpr double context = 1.25;
    static constexpr int side_px = 10 * cell_px;

    Descriptor() = default;
    Descriptor(const Patch& patch, const Region& box);

    /// Normalised correlation: 1 for the same picture, and about 0 for an unrelated one.
    float likeness(const Descriptor& other) const;
    /// How far apart the colours are, cell by cell: 0 for the same, and about 1 from grey to a strong colour.
    float colour_distance(const Descriptor& other) const;

    /// Moves a share of the way to `other`.
    void blend(const Descriptor& other, double share);

private:
    cv::Mat1f gradients_, shades_;  ///< Each has no mean and a length of 1.
    cv::Mat2f colours_;
};

}  // namespace followspot
