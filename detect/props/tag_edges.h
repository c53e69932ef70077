#pragma once

// This includes OpenCV, so include it only from a .cpp file.

#include <opencv2/core.hpp>

#include "world/geometry.h"

namespace followspot {

/// Dark quadrilaterals with something light inside, largest first: a quick guess at where tags are in a grey picture.
/// It misses those that are very small or oblique.
std::vector<Quad> likely_tags(const cv::Mat& grey);

/// Where the edges of a black square meet that has this many cells to a side and lies within a pixel or so of `rough`,
/// clockwise. They are measured in linear light, since blur shrinks the square in the camera's values, and a tag that
/// seems smaller seems further away. `rough` if they cannot be measured.
Quad refined_corners(const cv::Mat& grey, const Quad& rough, int cells);

}  // namespace followspot
