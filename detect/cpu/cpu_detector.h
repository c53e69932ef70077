#pragma once

#include "detect/model/detector.h"
#include "detect/model/model.h"

namespace followspot {

/// The model on OpenCV's DNN module, as one slice.
std::unique_ptr<Detector> make_cpu_detector(std::shared_ptr<const Model> model);

/// Keeps OpenCV's worker threads off one core, which is then always free for the render thread.
void leave_a_core_for_drawing();

}  // namespace followspot
