#pragma once

#include "app/show/settings.h"
#include "stage/calibration/depths.h"
#include "stage/sim/scene.h"

namespace followspot {

/// From the settings `depth.*`. Throws, naming the setting, for text that is not CLASS=METRES,CLASS=METRES.
DepthOptions depth_options(const Settings& settings);

/// What `calibrate_stage` found for the scene's mounting, set to the height of its props. It is compiled in, since the
/// procedure takes seconds.
Calibration stage_calibration(const Scene& scene);

}  // namespace followspot
