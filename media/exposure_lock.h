#pragma once

#include <functional>

#include "media/camera.h"

namespace followspot {

/// The picture's mean brightness, from 0 to 255, once the last change to a control shows. Nothing if no frames come.
using LightMeter = std::function<std::optional<double>()>;

/// Finds the manual exposure, and if that is not enough the gain, that makes the picture as bright as `wanted`, and
/// leaves the camera at them. Reading the controls would not do: many USB cameras go on reporting their last manual
/// values while they choose their own. The exposure stays within `longest`, so that the camera keeps its rate.
/// Returns the controls that it has set.
CameraControls match_brightness(ControlPort& port, const LightMeter& meter, double wanted, Duration longest,
                                bool may_change_gain);

/// Of a sample of the pixels.
double mean_brightness(const Frame& frame);

}  // namespace followspot
