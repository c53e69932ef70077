#pragma once

#include <opencv2/core/mat.hpp>

#include "detect/cpu/host_detector.h"

namespace followspot {

cv::Mat grey_of(const Frame& frame);

/// A detector that marks pixels, and reports each patch of them as an object.
class MaskDetector : public HostDetector {
public:
    /// A patch must have `least_pixels` of the mask.
    explicit MaskDetector(int least_pixels) : least_pixels_(least_pixels) {}

private:
    /// The mask may be smaller than the frame.
    virtual cv::Mat mark(const Frame& frame) = 0;

    void find(const Frame& frame, const DetectOptions& options, DetectionBlock& result) final;

    int least_pixels_;
};

}  // namespace followspot
