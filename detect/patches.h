#pragma once

#include <opencv2/core/mat.hpp>

#include "world/detection.h"
#include "world/frame.h"

namespace followspot {

cv::Mat grey_of(const Frame& frame);

/// Each patch of at least `least_pixels` marked pixels, as an object of class 0, largest first. The mask covers an
/// image of that size, and may be smaller.
std::vector<Detection> patches_of(const cv::Mat& mask, Size image, int least_pixels);

}  // namespace followspot
