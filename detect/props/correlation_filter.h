#pragma once

#include "detect/props/shape_patch.h"

namespace followspot {

/// Finds a prop in a window some times its size. The filter is confined to the prop's box, so that the rest of the
/// window trains it on real background (Galoogahi et al. 2017, "Background-aware correlation filters").
class CorrelationFilter {
public:
    static constexpr int cells = 36;

    /// A window's Fourier transform, with a row for each channel. Its symmetric half is left out.
    using Spectra = cv::Mat2f;
    static Spectra transform(const cv::Mat3b& window);

    /// `box_cells` is the prop's size in the window.
    explicit CorrelationFilter(Vec2 box_cells);

    /// Takes in a window with the prop `offset_cells` from its middle. `rate` is its share of the model; the first
    /// must have all of it.
    void learn(const Spectra& window, Vec2 offset_cells, double rate);

    /// A score for each offset of the prop from the window's middle, with no offset at (cells / 2, cells / 2).
    /// It is about 1 at the prop as it was learned.
    cv::Mat1f respond(const Spectra& window) const;

private:
    void solve();

    cv::Mat1f support_;
    Spectra wanted_, first_, model_, filter_;
};

/// Finds by how much a prop has grown along one direction in the space of widths and heights: a one-dimensional
/// correlation filter over resized copies (Danelljan et al. 2014, "Accurate scale estimation").
class ScaleFilter {
public:
    /// Each step multiplies the width and height by e to the power of these.
    explicit ScaleFilter(Vec2 log_step) : log_step_(log_step) {}

    /// The features of a box at each size, transformed along the sizes.
    cv::Mat2f sample(const Patch& patch, const Region& box) const;
    /// The number of steps from the sampled box to the prop's.
    double steps(const cv::Mat2f& sample) const;
    Region resized(const Region& box, double steps) const;
    void learn(const cv::Mat2f& sample, double rate);

private:
    Vec2 log_step_;
    cv::Mat2f first_, numerator_;
    cv::Mat1f denominator_;
};

}  // namespace followspot
