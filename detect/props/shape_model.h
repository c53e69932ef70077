#pragma once

#include "detect/props/colour_model.h"
#include "detect/props/correlation_filter.h"
#include "detect/props/shape_features.h"

namespace followspot {

/// The best place for a prop in one window of a frame, and the evidence for it.
struct ShapeEstimate {
    Patch window;
    CorrelationFilter::Spectra spectra;
    Region box;
    Descriptor descriptor;
    float colour_contrast = 0;
    /// From 0 to 1. A prop in full view has about 0.8, and a window without it about 0.2.
    float confidence = 0;
};

/// What has been learned of a prop's looks since it was last found.
class ShapeModel {
public:
    ShapeModel(const Frame& frame, const ProjectedLight& light, const Region& box);

    /// Looks up to about a box's side from `expected`, and keeps its size.
    ShapeEstimate locate(const Frame& frame, const ProjectedLight& light, const Region& expected) const;

    /// Corrects the estimate's size and learns from it, both in proportion to `trust`, which is from 0 to 1.
    void update(ShapeEstimate& estimate, double trust);

private:
    ShapeEstimate look(const Frame& frame, const ProjectedLight& light, const Region& box) const;

    Vec2 share_;  ///< Of a window's width and height, which the box takes.
    Vec2 first_size_;
    CorrelationFilter filter_;
    /// For the area and for the proportions. They take turns, which halves their cost.
    std::array<ScaleFilter, 2> scales_;
    std::size_t turn_ = 0;
    ColourModel colours_;
    Descriptor first_, recent_;
    float usual_contrast_ = 0;
};

}  // namespace followspot
