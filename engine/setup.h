#pragma once

// From settings to the parts of an engine.

#include "engine/engine.h"
#include "io/tuio_input.h"
#include "show/settings.h"
#include "sim/stage.h"

namespace followspot {

ModelSource model_source(const Settings& settings);
CudaOptions cuda_options(const Settings& settings);
DetectOptions detect_options(const Settings& settings);
Backend backend_of(const Settings& settings);

CameraControls camera_controls(const Settings& settings);
Master master_of(const Settings& settings);
Prediction prediction_of(const Settings& settings);
Duration light_delay_of(const Settings& settings, const std::optional<Calibration>& calibration);

inline bool is_simulated(const Settings& settings) {
    return settings.source == "sim";
}

/// Whether the source gives objects and not images, so that no model is needed.
inline bool brings_tracks(const Settings& settings) {
    return settings.source.starts_with(tuio_prefix);
}

/// With the output and the rates that the simulated stage needs, if that is the source and they are not set.
Settings suited_to_source(Settings settings, const GlSystem& gl);

StageOptions stage_options(const Settings& settings);

/// What the source and detection share with the rest of the show.
struct PerceptionContext {
    std::optional<Calibration> calibration;
    std::shared_ptr<ProjectionHistory> projections = std::make_shared<ProjectionHistory>();
    TuioInput tuio;  ///< Stands in for the camera and the model.
};

/// Loads the model and prepares its back ends, doing any GPU work in `turn`.
Detectors load_detectors(const Settings& settings, const PerceptionContext& lighting = {},
                         const GpuTurn& turn = CudaOptions().turn);

/// They find nothing, and stand in while a model loads.
Detectors no_detectors();

/// Blocks until there is a first frame, or throws.
std::unique_ptr<Source> open_source(const Settings& settings, const PerceptionContext& lighting, const Notify& notify,
                                    bool show_audience = false);

/// From the settings' file, or the simulated stage's own, or nothing.
std::optional<Calibration> load_calibration(const Settings& settings);

/// Rescaled to this camera, if its size is known, and this output. Throws, naming the file, if it cannot serve them.
Calibration fitted_calibration(const Calibration& calibration, const Settings& settings, Size camera, Size output);

/// Aims the light through the lighting's calibration, keeps the network from following that light, and crops the
/// image to the projected area unless the settings crop it.
void use_calibration(EngineSetup& setup, const Settings& settings, const PerceptionContext& lighting);

/// Everything but the source, the detectors and the recording.
EngineSetup basic_setup(const Settings& settings, const GlSystem& gl);

}  // namespace followspot
