#pragma once

#include <opencv2/core.hpp>

#include "detect/props/prop_tracker.h"

namespace followspot {

/// An upright box, in a frame's pixels.
struct Region {
    Vec2 centre, size;

    static Region around(const Quad& corners);
    Quad corners() const;
    Vec2 origin() const { return centre - size * 0.5; }
    Region scaled(double x, double y) const { return {centre, {size.x * x, size.y * y}}; }
    Region scaled(double factor) const { return scaled(factor, factor); }
    double side() const { return std::sqrt(size.x * size.y); }
};

/// A region of a frame, resampled. What lies outside the frame repeats its edge.
struct Patch {
    cv::Mat3b pixels;
    Region region;

    /// Its cost depends on `size` alone, not on the frame or the region.
    static Patch of(const Frame& frame, const Region& region, cv::Size size);
    /// Averages every pixel of the frame, where `of` takes only a few samples.
    static Patch of_whole(const Frame& frame, cv::Size size);

    Patch part(const Region& inner, cv::Size size) const;
    /// The pixels that a region covers; empty if it lies outside.
    cv::Rect rect_of(const Region& inner) const;
};

/// Divides the projector's light out of a patch. How much of it the camera sees is estimated from the patch, so
/// one from an infrared camera stays as it is.
void remove_light(Patch& patch, const ProjectedLight& light, bool is_mono);

}  // namespace followspot
