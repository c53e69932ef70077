#include "engine/setup.h"

#include "calibrate/solvers.h"
#include "core/text.h"
#include "detect/simple_detectors.h"
#include "media/video_source.h"
#include "show/calibration_file.h"
#include "show/user_folders.h"
#include "sim/stage_calibration.h"
#include "track/depth_estimator.h"

namespace followspot {
namespace {

View view_of(const Settings& settings) {
    View view{std::stoi(settings.rotate) / 90, settings.mirror};
    Polygon corners;
    for (const Polygon& area : polygons_of(settings.crop)) corners.insert(corners.end(), area.begin(), area.end());
    if (corners.empty()) return view;
    const auto [left, right] = std::ranges::minmax(corners, {}, &Vec2::x);
    const auto [top, bottom] = std::ranges::minmax(corners, {}, &Vec2::y);
    view.crop = box_around(Vec2{left.x + right.x, top.y + bottom.y} * 0.5, {right.x - left.x, bottom.y - top.y});
    return view;
}

Detectors without_network(const std::string& name, const char* family, const char* finds,
                          std::unique_ptr<Detector> detector) {
    return {.model = std::make_shared<const Model>(Model{.name = name, .family = family, .names = {finds}}),
            .cpu = std::move(detector)};
}

auto own_light_through(const Calibration& calibration, const std::shared_ptr<ProjectionHistory>& projections) {
    return [through = std::optional(calibration), projections](const Frame& frame, const Track& track) -> OwnLight {
        return [&through, &frame, surface = track.surface, shown = projections->at(frame.exposure)](Vec2 pixel) {
            const std::uint8_t* beam = pixel_at(shown, to_output(through, frame.framing, pixel, surface));
            return beam != nullptr ? linear_light(*std::max_element(beam, beam + 3)) : 0;
        };
    };
}

}  // namespace

ModelSource model_source(const Settings& settings) {
    ModelSource source{settings.model, settings.weights, settings.names, settings.model_size};
    std::error_code unreadable;
    const std::filesystem::path downloaded = model_folder() / (settings.model + ".onnx");
    if (!exists(source.file, unreadable) && exists(downloaded, unreadable)) source.file = downloaded;
    if (settings.resize != "auto")
        source.resize = settings.resize == "stretch"     ? Resize::stretch
                        : settings.resize == "letterbox" ? Resize::letterbox
                                                         : Resize::top_left;
    if (settings.channel_order != "auto") source.bgr = settings.channel_order == "bgr";
    if (settings.pixel_range != "auto") source.scale = settings.pixel_range == "1" ? 1.0F / 255 : 1;
    return source;
}

CudaOptions cuda_options(const Settings& settings) {
    return {settings.cuda_device,
            settings.precision == "fp16"   ? Precision::fp16
            : settings.precision == "fp32" ? Precision::fp32
                                           : Precision::automatic,
            cache_folder()};
}

DetectOptions detect_options(const Settings& settings) {
    return {static_cast<float>(settings.threshold), static_cast<float>(settings.iou), settings.max_detections};
}

Backend backend_of(const Settings& settings) {
    return settings.backend == "cuda" ? Backend::cuda : settings.backend == "cpu" ? Backend::cpu : Backend::automatic;
}

CameraControls camera_controls(const Settings& settings) {
    const auto manual = [](int value) { return value >= 0 ? std::optional(value) : std::nullopt; };
    return {manual(settings.exposure), manual(settings.gain), manual(settings.focus), manual(settings.white_balance)};
}

Master master_of(const Settings& settings) {
    return {settings.dimmer,   settings.gamma,  settings.search_light,
            settings.blackout, settings.freeze, settings.test_card};
}

Prediction prediction_of(const Settings& settings) {
    return {settings.predict, from_ms(settings.margin_ms)};
}

Duration light_delay_of(const Settings& settings, const std::optional<Calibration>& calibration) {
    const Duration stated = from_ms(settings.light_delay_ms);
    // The simulated projector's delay is whatever the settings say.
    const bool measured = calibration && !is_simulated(settings);
    return (measured ? calibration->light_delay.value_or(stated) : stated) + from_ms(settings.trim_ms);
}

Settings suited_to_source(Settings settings, const GlSystem& gl) {
    if (!is_simulated(settings)) return settings;
    // Without a GPU the stage, the network and the picture share the CPU, so each asks for less.
    const bool modest = gl.draws_in_software();
    if (settings.output_size.width == 0) settings.output_size = modest ? Projection::size : Size{1024, 768};
    if (modest && settings.rate_hz == 0) settings.rate_hz = 60;
    if (modest && settings.sim_camera_hz == 0) settings.sim_camera_hz = 30;
    return settings;
}

StageOptions stage_options(const Settings& settings) {
    StageOptions options{.scene = make_scene(settings.scene),
                         .camera_delay = from_ms(settings.sim_delay_ms),
                         .infrared = settings.sim_infrared};
    if (settings.sim_camera_hz > 0) options.camera_hz = std::max(settings.sim_camera_hz, 1.0);
    // Under an infrared lamp the props are as bright as the projector would make them.
    if (options.infrared) options.exposure.ambient = 1;
    return options;
}

Detectors load_detectors(const Settings& settings, const PerceptionContext& lighting, const GpuTurn& turn) {
    if (brings_tracks(settings)) return lighting.tuio.detectors();
    if (settings.model == "blobs")
        return without_network(settings.model, "bright patches", "blob", make_blob_detector(settings.blob_level));
    if (settings.model == "floor")
        return without_network(settings.model, "what differs from the empty floor", "object",
                               make_floor_detector(lighting.calibration, lighting.projections));
    CudaOptions options = cuda_options(settings);
    options.turn = turn;
    return prepare_detectors(std::make_shared<const Model>(load_model(model_source(settings))), backend_of(settings),
                             options);
}

EngineSetup basic_setup(const Settings& settings, const GlSystem& gl) {
    EngineSetup setup{.view = view_of(settings),
                      .inference = {detect_options(settings), items_of(settings.classes, ','),
                                    items_of(settings.steady, ','), items_of(settings.agile, ',')},
                      .cuda_device = settings.cuda_device,
                      .governed = settings.governor};
    setup.inference.ignored = polygons_of(settings.ignore);
    setup.render = {settings.output_size.width > 0 ? settings.output_size : gl.natural_size(), settings.rate_hz};
    setup.state = {{.prediction = prediction_of(settings)}, master_of(settings), light_delay_of(settings, {})};
    if (is_simulated(settings) || settings.model == "floor") setup.state.copy = RenderState::Copy::small;
    setup.inference.hold = from_seconds(settings.hold_s);
    setup.recording.asked_rate_hz = settings.rate_hz;
    return setup;
}

void use_calibration(EngineSetup& setup, const Settings& settings, const PerceptionContext& lighting) {
    const Calibration& calibration = lighting.calibration.value();
    setup.state.aim.calibration = calibration;
    setup.state.light_delay = light_delay_of(settings, calibration);
    setup.inference.finish = DepthEstimator(calibration, depth_options(settings));
    if (settings.drop_ghosts && !brings_tracks(settings)) {
        setup.inference.screen = make_ghost_filter(calibration, lighting.projections);
        setup.inference.own_light = own_light_through(calibration, lighting.projections);
        setup.state.copy = RenderState::Copy::small;
    }
    if (settings.crop.empty() && !brings_tracks(settings)) setup.view.crop = projected_area(calibration);
}

Detectors no_detectors() {
    constexpr double brighter_than_white = 2;
    return without_network("no model", "nothing", "object", make_blob_detector(brighter_than_white));
}

std::unique_ptr<Source> open_source(const Settings& settings, const PerceptionContext& lighting, const Notify& notify,
                                    bool show_audience) {
    if (is_simulated(settings))
        return stage_source(std::make_unique<Stage>(stage_options(settings), lighting.projections, Clock::now()),
                            show_audience);
    if (brings_tracks(settings)) return lighting.tuio.open(settings.source, settings.osc_address, notify);
    return open_video({settings.source, settings.camera_size, camera_controls(settings)}, notify);
}

std::optional<Calibration> load_calibration(const Settings& settings) {
    if (!is_simulated(settings))
        return settings.calibration.empty() ? std::nullopt : std::optional(read_calibration(settings.calibration));
    const Scene scene = make_scene(settings.scene);
    if (settings.calibration.empty()) return stage_calibration(scene);
    Calibration calibration = read_calibration(settings.calibration);
    if (calibration.height_m == 0) calibration.height_m = scene.height_m;
    return calibration;
}

Calibration fitted_calibration(const Calibration& calibration, const Settings& settings, Size camera, Size output) {
    return about(settings.calibration.empty() ? "the calibration" : settings.calibration, [&] {
        if (!calibration.maps()) fail("it holds lenses but no floor yet, so run the automatic pass");
        // The simulated projector stretches any output, and tracks come with no image.
        return fitted_to(calibration, brings_tracks(settings) ? Size() : camera,
                         is_simulated(settings) ? Size() : output);
    });
}

}  // namespace followspot
