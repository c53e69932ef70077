#include "sim/stage_simulator.h"

#include "engine/setup.h"
#include "show/devices.h"
#include "sim/stage_calibration.h"
#include "sim/venue_scene.h"
#include "world/blend.h"

namespace followspot {
namespace {

Settings adapt(Settings settings, bool draws_in_software) {
    if (!is_simulated(settings)) return settings;
    // Without a GPU the stage, the network and the picture share the CPU, so each asks for less.
    for (OutputSettings& output : settings.outputs) {
        if (output.size.width == 0) output.size = draws_in_software ? Projection::size : Size{1024, 768};
        if (draws_in_software && output.rate_hz == 0) output.rate_hz = 60;
    }
    if (draws_in_software && settings.sim_camera_hz == 0) settings.sim_camera_hz = 30;
    return settings;
}

/// A matte shows the first projector's picture.
Calibration venue_lenses(const Settings& settings, std::size_t camera, std::size_t output) {
    const auto count = [&](std::size_t end) {
        return static_cast<std::size_t>(
            std::ranges::count(std::span(settings.outputs).first(end), false, &OutputSettings::matte));
    };
    return {venue_camera(camera, settings.cameras.size()),
            venue_projector(settings.outputs[output].matte ? 0 : count(output),
                            std::max<std::size_t>(count(settings.outputs.size()), 1))};
}

/// Outside the venue all outputs share the stage's one projector, and each lights its own area of that.
PinholeModel projector_of(const Settings& settings, const Scene& scene, std::size_t index) {
    const OutputSettings& output = settings.outputs[index];
    if (scene.mounting == Mounting::venue)
        return output.matte && index > 0 ? PinholeModel() : venue_lenses(settings, 0, index).projector;
    if (index > 0 && (output.matte || output.area.empty())) return {};
    return cropped(true_lenses(scene).projector, area_of(output));
}

std::unique_ptr<Source> open(const Settings& settings, std::size_t camera,
                             std::shared_ptr<ProjectionHistory> projections, bool show_audience) {
    StageOptions options = stage_options(settings);
    options.display_delay = from_ms(settings.outputs.front().light_delay_ms);
    if (options.scene.mounting == Mounting::venue) options.lenses = venue_lenses(settings, camera, 0);
    for (std::size_t output = 0; output < settings.outputs.size(); ++output)
        options.projectors.push_back(projector_of(settings, options.scene, output));
    // Several cameras must see the same moment of the scene, whenever each is opened.
    static const TimePoint first_opened = Clock::now();
    const TimePoint start = settings.cameras.size() > 1 ? first_opened : Clock::now();
    return stage_source(std::make_unique<Stage>(std::move(options), std::move(projections), start), show_audience);
}

Calibration calibration(const Settings& settings, const std::optional<Calibration>& from_file, std::size_t camera,
                        std::size_t output) {
    const Scene scene = make_scene(settings.scene);
    Calibration chosen = from_file                           ? *from_file
                         : scene.mounting == Mounting::venue ? venue_lenses(settings, camera, output)
                                                             : stage_calibration(scene);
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
