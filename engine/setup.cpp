#include "engine/setup.h"

#include "calibrate/solvers.h"
#include "engine/observer_table.h"
#include "media/blank_source.h"
#include "media/video_source.h"
#include "show/calibration_file.h"
#include "show/devices.h"
#include "show/surfaces.h"
#include "show/trim.h"
#include "world/blend.h"

namespace followspot {
namespace {

View view_of(const CameraSettings& camera, const std::optional<Calibration>& calibration) {
    View view{std::stoi(camera.rotate) / 90, camera.mirror};
    Polygon corners;
    for (const Polygon& area : polygons_of(camera.crop)) corners.insert(corners.end(), area.begin(), area.end());
    if (corners.empty()) {
        if (calibration && !is_observer(camera.source)) view.crop = projected_area(*calibration);
        return view;
    }
    const auto [left, right] = std::ranges::minmax(corners, {}, &Vec2::x);
    const auto [top, bottom] = std::ranges::minmax(corners, {}, &Vec2::y);
    view.crop = box_around(Vec2{left.x + right.x, top.y + bottom.y} * 0.5, {right.x - left.x, bottom.y - top.y});
    return view;
}

bool needs_projections(const Settings& settings, bool calibrated) {
    for (std::size_t camera = 0; camera < settings.cameras.size(); ++camera) {
        for (const ObserverRequest& request : observer_requests(settings, camera)) {
            const ObserverType& type = observer_type(request.name);
            if (type.needs_projections || (type.needs_images && calibrated && settings.drop_ghosts)) return true;
        }
    }
    return is_simulated(settings);
}

bool has_own_lens(const Settings& settings, std::size_t index) {
    return !settings.outputs[index].calibration.empty() || (is_simulated(settings) && settings.scene == venue_scene);
}

/// Outputs with neither a calibration nor an area show the same picture side by side, and are not blended. Only the
/// first of those is taken to light the stage.
Beam beam_of(const Settings& settings, std::size_t index, bool is_calibrated) {
    using enum Beam::Overlap;
    const OutputSettings& output = settings.outputs[index];
    const bool has_areas =
        std::ranges::any_of(settings.outputs, [](const OutputSettings& one) { return !one.area.empty(); });
    const Beam::Overlap overlap = has_own_lens(settings, index) ? (is_calibrated ? by_lens : none)
                                  : has_areas                   ? by_area
                                                                : none;
    const bool lights_stage = index == 0 || (overlap != none && !output.matte);
    return {output.blend && !output.matte ? overlap : none, area_of(output), lights_stage ? output.brightness : 0,
            output.black_level * output.brightness, output.brightness};
}

Walls walls_among(std::span<const NamedSurface> surfaces) {
    Walls walls;
    for (const NamedSurface& surface : surfaces) {
        const auto& [top_left, top_right, bottom_right, bottom_left] = surface.corners;
        if (top_left.z != bottom_left.z && walls.count < Walls::most)
            walls.items[walls.count++] = {bottom_left, bottom_right - bottom_left, top_left - bottom_left};
    }
    return walls;
}

/// It has no size unless there are several projectors. Trims are left out, so that the effects stay where they are.
CommonView common_view_of(const Settings& settings, const Calibrations& calibrations, const GlCapabilities& graphics,
                          const Walls& walls) {
    if (std::ranges::count(settings.outputs, false, &OutputSettings::matte) < 2) return {};
    CommonView view;
    std::vector<std::optional<PinholeModel>> lenses(settings.outputs.size());
    const std::optional<Calibration>& first = calibrations.front();
    for (std::size_t index = 0; index < lenses.size(); ++index) {
        const OutputSettings& output = settings.outputs[index];
        const std::optional<Calibration>& calibration = calibrations[index];
        if (output.matte) continue;
        view.projectors[index] = calibration.has_value() == first.has_value();
        const Size picture = picture_size(graphics.size_of(output, index), area_of(output));
        if (calibration && has_own_lens(settings, index)) lenses[index] = calibration->projector.resized(picture);
        if (picture.height > view.size.height) view.size = picture;
    }
    if (std::ranges::count_if(lenses, [](const auto& lens) { return lens.has_value(); }) > 1)
        return view_over(lenses, walls.all());
    view.lens = make_venue(first).projectors.front();
    return view;
}

/// White on the silhouettes, whatever the cue.
LookSet matte_of(LookSet look_set) {
    const Layer white{.shape = "mask", .feather = 0, .parameters = {{"colour", std::vector<double>{1, 1, 1, 1}}}};
    look_set.looks = {{.name = "matte", .fade_s = 0, .layers = {white}}};
    look_set.look = look_set.idle_look = "";
    return look_set;
}

OutputSetup setup_among(const Show& show, std::size_t index, const Calibrations& calibrations,
                        const GlCapabilities& graphics, std::span<const NamedSurface> surfaces) {
    const Settings& settings = show.settings;
    const OutputSettings& output = settings.outputs[index];
    const std::optional<Calibration>& calibration = calibrations[index];
    // The simulated projector's delay is whatever the settings say.
    Duration delay = from_ms(output.light_delay_ms);
    if (calibration && !is_simulated(settings)) delay = calibration->light_delay.value_or(delay);
    // A frame is stamped after its exposure, so the measured delay includes half of the exposure time that it had then.
    constexpr Duration longest = 40ms;  // Cameras cut a longer setting down to their frame time.
    if (const int steps = settings.cameras.front().exposure;
        steps >= 0 && calibration && calibration->exposure_time && !is_simulated(settings))
        delay += (std::min(steps * exposure_unit, longest) - std::min(*calibration->exposure_time, longest)) / 2;
    const bool copied =
        needs_projections(settings, calibration.has_value()) || !show.performers.empty() || output.self_aim;
    OutputSetup setup{
        {.size = graphics.size_of(output, index),
         .rate_hz = output.rate_hz,
         .projector = index,
         .area = area_of(output)},
        {.master = {settings.dimmer, output.gamma, output.matte ? 0 : settings.search_light, settings.blackout,
                    settings.freeze, settings.test_card, settings.outputs.front().gamma},
         .light_delay = delay + from_ms(output.trim_ms),
         .copy = copied ? RenderState::Copy::small : RenderState::Copy::none,
         .video = !output.video_out.empty()},
        {show.looks,
         settings.look,
         settings.idle_look,
         from_seconds(settings.idle_after_s),
         polygons_of(output.keep_out),
         {},
         show.performers,
         output.sound_device}};
    const std::optional<PinholeModel> lens =
        calibration ? std::optional(with_trim(calibration->projector, output)) : std::nullopt;
    pin_to_surfaces(setup.look_set.looks, surfaces, lens ? &*lens : nullptr);
    if (output.matte) setup.look_set = matte_of(std::move(setup.look_set));
    return setup;
}

}  // namespace

GlCapabilities::GlCapabilities(const GlSystem& gl) : in_software(gl.draws_in_software()) {
    for (std::size_t output = 0; output < natural_sizes.size(); ++output)
        natural_sizes[output] = gl.natural_size(output);
}

Size GlCapabilities::size_of(const OutputSettings& output, std::size_t index) const {
    return output.size.width > 0 ? output.size : natural_sizes[index];
}

bool is_simulated(const Settings& settings) {
    return std::ranges::any_of(settings.cameras, &CameraSettings::is_simulated);
}

CameraControls camera_controls(const CameraSettings& camera) {
    const auto manual = [](int value) { return value >= 0 ? std::optional(value) : std::nullopt; };
    return {manual(camera.exposure), manual(camera.gain), manual(camera.focus), manual(camera.white_balance)};
}

EngineOptions engine_options(const Settings& settings, const Calibrations& calibrations,
                             const Calibrations& of_cameras) {
    EngineOptions options{.views = {},
                          .detect = detect_options(settings),
                          .tracking = {.followed = items_of(settings.classes),
                                       .steady = items_of(settings.steady),
                                       .agile = items_of(settings.agile),
                                       .ignored = {},
                                       .hold = from_seconds(settings.hold_s),
                                       .prediction = {settings.predict, from_ms(settings.margin_ms)},
                                       .drop_ghosts = settings.drop_ghosts,
                                       .depth = depth_options(settings),
                                       .observers = {}},
                          .governed = settings.outputs.front().governor};
    const bool is_one_pair = settings.cameras.size() == 1 && settings.outputs.size() == 1;
    for (const CameraSettings& camera : settings.cameras) {
        options.views.push_back(view_of(camera, is_one_pair ? calibrations.front() : std::nullopt));
        options.tracking.ignored.push_back(polygons_of(camera.ignore));
        options.tracking.observers.push_back(observer_requests(settings, options.tracking.observers.size()).size());
    }
    Venue venue = make_venue(options.views, calibrations, of_cameras);
    for (std::size_t output = 0; output < std::min(venue.projectors.size(), settings.outputs.size()); ++output) {
        venue.projectors[output] = with_trim(venue.projectors[output], settings.outputs[output]);
        venue.beams[output] = beam_of(settings, output, calibrations[output].has_value());
    }
    level_beams(venue);
    options.tracking.venue = std::make_shared<const Venue>(std::move(venue));
    return options;
}

OutputSetup output_setup(const Show& show, std::size_t index, const Calibrations& calibrations,
                         const GlCapabilities& graphics) {
    return setup_among(show, index, calibrations, graphics, parse_surfaces(show.settings.surfaces));
}

std::vector<OutputSetup> output_setups(const Show& show, const Calibrations& calibrations,
                                       const GlCapabilities& graphics) {
    const std::vector<NamedSurface> surfaces = parse_surfaces(show.settings.surfaces);
    const Walls walls = walls_among(surfaces);
    const CommonView view = common_view_of(show.settings, calibrations, graphics, walls);
    std::vector<OutputSetup> setups;
    for (std::size_t index = 0; index < show.settings.outputs.size(); ++index) {
        RenderState& state = setups.emplace_back(setup_among(show, index, calibrations, graphics, surfaces)).state;
        state.common_view = view;
        state.walls = walls;
    }
    return setups;
}

std::unique_ptr<Source> open_source(const CameraSettings& camera, const Notify& notify,
                                    const std::stop_token& cancelled) {
    if (is_observer(camera.source)) return open_blank_source();
    return open_video(
        {camera.source, {camera.size, camera.rate_hz, camera.format}, camera_controls(camera), {}, cancelled}, notify);
}

std::optional<Calibration> load_calibration(const Settings& settings, std::size_t output, const Simulator* simulator) {
    const std::string& file = settings.outputs[output].calibration;
    const std::optional<Calibration> read = file.empty() ? std::nullopt : std::optional(read_calibration(file));
    return is_simulated(settings) && simulator != nullptr ? simulator->calibration(settings, read, 0, output) : read;
}

std::optional<Calibration> load_camera_calibration(const Settings& settings, std::size_t camera,
                                                   const Simulator* simulator) {
    const CameraSettings& own = settings.cameras[camera];
    const std::optional<Calibration> read =
        own.calibration.empty() ? std::nullopt : std::optional(read_calibration(own.calibration));
    return own.is_simulated() && simulator != nullptr ? simulator->calibration(settings, read, camera, 0) : read;
}

Calibration fitted_camera_calibration(const Calibration& calibration, const CameraSettings& camera, Size size) {
    return about(camera.calibration.empty() ? "the calibration" : camera.calibration, [&] {
        if (!calibration.maps()) fail("it has lens data but no place yet");
        return rescale_calibration(calibration, size, {});
    });
}

Calibration fitted_calibration(const Calibration& calibration, const Settings& settings, std::size_t output,
                               Size camera_size, Size output_size) {
    const std::string& file = settings.outputs[output].calibration;
    return about(file.empty() ? "the calibration" : file, [&] {
        if (!calibration.maps()) fail("it has lens data but no floor yet; run the automatic calibration");
        // The simulated projector stretches any output, and a source with no image has no size.
        return rescale_calibration(calibration, is_observer(settings.cameras.front().source) ? Size() : camera_size,
                                   is_simulated(settings) ? Size() : output_size);
    });
}

}  // namespace followspot
