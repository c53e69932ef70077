#pragma once

#include <span>

#include "detect/model/head.h"

namespace followspot {

/// From a head's maps to detections with their keypoints and masks: the CPU's twin of `cuda/decode.cu`.
void decode_detections(const HeadFormat& format, std::span<const LevelView<float>> levels,
                       const PrototypeView<float>& prototypes, const Fit& fit, const DetectOptions& options,
                       DetectionBlock& result);

}  // namespace followspot
