#pragma once

#include "detect/props/shape_patch.h"

namespace followspot {

/// Histograms of the colours of a prop and of its surroundings. Unlike a template they hold when the prop spins,
/// bends or blurs (Bertinetto et al. 2016, "Staple").
class ColourModel {
public:
    /// `rate` is this patch's share of the model; the first must have all of it.
    void learn(const Patch& patch, const Region& box, double rate);

    /// For each pixel, the probability that it belongs to the prop.
    cv::Mat1f probabilities(const Patch& patch) const;

private:
    cv::Mat1w bins_of(const Patch& patch) const;

    cv::Mat1f first_, prop_, surroundings_;
    double brightness_ = 0;  ///< The prop's. Colours are taken relative to it, so that they outlast a fade.
};

/// The mean of a patch's probabilities in a box, less their mean around it.
float colour_contrast(const cv::Mat1f& probabilities, const Patch& patch, const Region& box);

}  // namespace followspot
