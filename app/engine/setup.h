#pragma once

// From settings to the parts of an engine.

#include "app/engine/engine.h"
#include "app/show/settings.h"
#include "stage/sim/stage.h"

namespace followspot {

ModelSource model_source(const Settings& settings);
CudaOptions cuda_options(const Settings& settings);
DetectOptions detect_options(const Settings& settings);
Backend backend_of(const Settings& settings);

StageOptions stage_options(const Settings& settings);

/// What detection needs to know of the projector.
struct Lighting {
    std::optional<Calibration> calibration;
    std::shared_ptr<ProjectionHistory> projections = std::make_shared<ProjectionHistory>();
};

/// Loads the model and prepares its back ends, doing any GPU work in `turn`.
Detectors load_detectors(const Settings& settings, const Lighting& lighting = {},
                         const GpuTurn& turn = CudaOptions().turn);

/// Aims the light through the lighting's calibration, keeps the network from following that light, and crops the
/// image to the projected area unless the settings crop it.
void use_calibration(EngineSetup& setup, const Settings& settings, const Lighting& lighting);

/// Everything but the source, the detectors and the recording.
EngineSetup basic_setup(const Settings& settings, const GlSystem& gl);

/// Also loads the model and opens the source. Throws one line for what is wrong.
EngineSetup show_setup(const Settings& settings, const GlSystem& gl, const Notify& notify, bool show_audience = false);

}  // namespace followspot
