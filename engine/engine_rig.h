#pragma once

#include "calibrate/rig.h"
#include "engine/engine.h"

namespace followspot {

using RigProgress = std::function<void(double share, const std::string& doing)>;

/// Calibrates one camera and one output of a running engine, which must outlive it. The other outputs are dark while it
/// projects. `in_use` is held as long as it lives. `simulated`: the stage needs whole copies of the patterns to be lit
/// by.
std::unique_ptr<Rig> make_engine_rig(Engine& engine, std::size_t camera, std::size_t output, bool simulated,
                                     RigProgress progress, std::shared_ptr<void> in_use);

}  // namespace followspot
