#pragma once

#include "sim/scene.h"
#include "world/calibration.h"

namespace followspot {

/// What `calibrate_stage` found for the scene's mounting, set to the height of its props. It is compiled in, since the
/// procedure takes seconds.
Calibration stage_calibration(const Scene& scene);

}  // namespace followspot
