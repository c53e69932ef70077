#pragma once

// For the silhouettes' own files, since it needs OpenCV.

#include <opencv2/core/mat.hpp>

#include "track/appearance_reader.h"

namespace followspot {

/// A small picture of one channel, stretched over part of the camera's image.
struct Patch {
    Box area{};
    cv::Mat cells;

    /// The same values over another area. `border` is one of OpenCV's, for what lies outside this one.
    Patch resampled(const Box& new_area, cv::Size size, int border) const;

    Vec2 cell_size() const { return {1.0 * area.width() / cells.cols, 1.0 * area.height() / cells.rows}; }
};

/// The brightness of the image in floats from 0 to 1, as it would be without our own light. That light moves with
/// what was predicted and has edges of its own, so it would otherwise confirm every error. How strong it is in this
/// camera is taken to be whatever leaves the fewest edges.
Patch brightness_patch(const Frame& frame, const ThrownLight& light, const Box& area, cv::Size size);

/// Moves the edges of `coverage`, within `radius` cells, onto those of the brightness: a guided filter.
cv::Mat snapped_to_edges(const cv::Mat& coverage, const cv::Mat& brightness, int radius);

/// The distance in cells from where `level` crosses zero, negative where it is above.
cv::Mat signed_distances(const cv::Mat& level);

/// Smooths a field of two channels where `weights` is high, and continues it into the rest.
cv::Mat spread_outward(const cv::Mat& field, const cv::Mat& weights, double sigma_cells);

}  // namespace followspot
