#pragma once

// From settings to the plain values that the engine takes.

#include "engine/engine.h"
#include "engine/simulator.h"
#include "show/show.h"

namespace followspot {

/// For each output or each camera, its calibration if it has one.
using Calibrations = std::vector<std::optional<Calibration>>;

/// What the settings leave to the graphics system.
struct GlCapabilities {
    GlCapabilities() = default;
    explicit GlCapabilities(const GlSystem& gl);

    /// As it is set, or else as its display has it.
    Size size_of(const OutputSettings& output, std::size_t index) const;

    std::vector<Size> natural_sizes{max_outputs, Size{1920, 1080}};
    bool in_software = false;
};

bool is_simulated(const Settings& settings);
CameraControls camera_controls(const CameraSettings& camera);

/// With one camera and one output, a calibration also crops the image to the projected area, unless the settings crop
/// it.
EngineOptions engine_options(const Settings& settings, const Calibrations& calibrations,
                             const Calibrations& of_cameras = {});

/// The look set has no class names yet.
OutputSetup output_setup(const Show& show, std::size_t index, const Calibrations& calibrations,
                         const GlCapabilities& graphics);

/// The same for every output, with what they have in common.
std::vector<OutputSetup> output_setups(const Show& show, const Calibrations& calibrations,
                                       const GlCapabilities& graphics);

/// Blocks until there is a first frame, or throws.
std::unique_ptr<Source> open_source(const CameraSettings& camera, const Notify& notify,
                                    const std::stop_token& cancelled = {});

/// From an output's file, or the simulated stage's own, or nothing.
std::optional<Calibration> load_calibration(const Settings& settings, std::size_t output, const Simulator* simulator);

/// The same for a camera. The first has none of its own, since every output's is against it.
std::optional<Calibration> load_camera_calibration(const Settings& settings, std::size_t camera,
                                                   const Simulator* simulator);

/// For a further camera, rescaled to its size if that is known. Throws, naming the file, if it cannot serve it.
Calibration fitted_camera_calibration(const Calibration& calibration, const CameraSettings& camera, Size size);

/// Rescaled to this camera, if its size is known, and this output. Throws, naming the file, if it cannot serve them.
Calibration fitted_calibration(const Calibration& calibration, const Settings& settings, std::size_t output,
                               Size camera_size, Size output_size);

}  // namespace followspot
