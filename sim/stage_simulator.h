#pragma once

#include "engine/simulator.h"
#include "sim/stage.h"

namespace followspot {

/// Puts the simulated stage behind a show's simulated source.
extern const Simulator stage_simulator;

/// From the settings `sim.*`. Throws for a scene that cannot be read.
StageOptions stage_options(const Settings& settings);

}  // namespace followspot
