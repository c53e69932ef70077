#pragma once

// From settings to the parts of an engine.

#include "app/engine/engine.h"
#include "app/show/settings.h"

namespace followspot {

ModelSource model_source(const Settings& settings);
CudaOptions cuda_options(const Settings& settings);
DetectOptions detect_options(const Settings& settings);
Backend backend_of(const Settings& settings);

/// Loads the model and prepares its back ends, doing any GPU work in `turn`.
Detectors load_detectors(const Settings& settings, const GpuTurn& turn = CudaOptions().turn);

/// Everything but the source, the detectors and the recording.
EngineSetup basic_setup(const Settings& settings, const GlSystem& gl);

/// Also loads the model and opens the source. Throws one line for what is wrong.
EngineSetup show_setup(const Settings& settings, const GlSystem& gl, const Notify& notify);

}  // namespace followspot
