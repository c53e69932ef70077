#include "sim/stage_simulator.h"

#include "engine/setup.h"
#include "sim/stage_calibration.h"

namespace followspot {
namespace {

Settings adapt(Settings settings, bool draws_in_software) {
    if (!is_simulated(settings)) return settings;
    // Without a GPU the stage, the network and the picture share the CPU, so each asks for less.
    OutputSettings& output = settings.outputs.front();
    if (output.size.width == 0) output.size = draws_in_software ? Projection::size : Size{1024, 768};
    if (draws_in_software && output.rate_hz == 0) output.rate_hz = 60;
    if (draws_in_software && settings.sim_camera_hz == 0) settings.sim_camera_hz = 30;
    return settings;
}

std::unique_ptr<Source> open(const Settings& settings, std::shared_ptr<ProjectionHistory> projections,
                             bool show_audience) {
    StageOptions options = stage_options(settings);
    options.display_delay = from_ms(settings.outputs.front().light_delay_ms);
    return stage_source(std::make_unique<Stage>(std::move(options), std::move(projections), Clock::now()),
                        show_audience);
}

Calibration calibration(const Settings& settings, const std::optional<Calibration>& from_file) {
    const Scene scene = make_scene(settings.scene);
    Calibration chosen = from_file ? *from_file : stage_calibration(scene);
    if (chosen.height_m == 0) chosen.height_m = scene.height_m;
    if (!from_file) chosen.readout = stage_options(settings).exposure.readout;
    return chosen;
}

}  // namespace

const Simulator stage_simulator{adapt, open, calibration};

StageOptions stage_options(const Settings& settings) {
    StageOptions options{.scene = make_scene(settings.scene),
                         .camera_delay = from_ms(settings.sim_delay_ms),
                         .infrared = settings.sim_infrared};
    if (settings.sim_camera_hz > 0) options.camera_hz = std::max(settings.sim_camera_hz, 1.0);
    // A webcam's habits.
    const Duration period = from_seconds(1 / options.camera_hz);
    options.exposure.time = std::min<Duration>(8ms, period / 2);
    options.exposure.readout = std::min<Duration>(12ms, period * 3 / 4);
    options.stamp_jitter = std::min<Duration>(1ms, period / 16);
    // Under an infrared lamp the props are as bright as the projector would make them.
    if (options.infrared) options.exposure.ambient = 1;
    return options;
}

}  // namespace followspot
