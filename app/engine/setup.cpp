#include "app/engine/setup.h"

#include "app/show/user_folders.h"
#include "core/text.h"
#include "detect/simple/simple_detectors.h"
#include "media/video_source.h"

namespace followspot {
namespace {

Box area_of(const std::string& area) {
    std::vector<float> sides;
    for (const std::string_view side : split(area, ','))
        sides.push_back(static_cast<float>(std::clamp(parse_number(side).value_or(-1), -1.0, 2.0)));
    if (sides.size() != 4 || std::ranges::min(sides) < 0 || std::ranges::max(sides) > 1 || sides[0] >= sides[2] ||
        sides[1] >= sides[3]) {
        fail(excerpt(area), " is not an area: give LEFT,TOP,RIGHT,BOTTOM, each from 0 to 1");
    }
    return {sides[0], sides[1], sides[2], sides[3]};
}

View view_of(const Settings& settings) {
    View view{std::stoi(settings.rotate) / 90, settings.mirror};
    if (!settings.crop.empty()) view.crop = area_of(settings.crop);
    return view;
}

Detectors without_network(const std::string& name, const char* family, const char* finds,
                          std::unique_ptr<Detector> detector) {
    return {.model = std::make_shared<const Model>(Model{.name = name, .family = family, .names = {finds}}),
            .cpu = std::move(detector)};
}

/// Without a GPU the stage, the network and the picture share the CPU, so each asks for less.
Settings suited_to_stage(Settings settings, const GlSystem& gl) {
    const bool modest = gl.draws_in_software();
    if (settings.output_size.width == 0) settings.output_size = modest ? Projection::size : Size{1024, 768};
    if (modest && settings.rate_hz == 0) settings.rate_hz = 60;
    if (modest && settings.sim_camera_hz == 0) settings.sim_camera_hz = 30;
    return settings;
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

StageOptions stage_options(const Settings& settings) {
    StageOptions options{.scene = make_scene(settings.scene),
                         .camera_delay = from_ms(settings.sim_delay_ms),
                         .infrared = settings.sim_infrared};
    if (settings.sim_camera_hz > 0) options.camera_hz = std::max(settings.sim_camera_hz, 1.0);
    // Under an infrared lamp the props are as bright as the projector would make them.
    if (options.infrared) options.exposure.ambient = 1;
    return options;
}

Detectors load_detectors(const Settings& settings, const Lighting& lighting, const GpuTurn& turn) {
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
    for (const std::string& area : items_of(settings.ignore, ';')) setup.inference.ignored.push_back(area_of(area));
    setup.render = {settings.output_size.width > 0 ? settings.output_size : gl.natural_size(), settings.rate_hz};
    setup.direction.light_delay = from_ms(settings.light_delay_ms + settings.trim_ms);
    setup.inference.hold = from_seconds(settings.hold_s);
    setup.direction.aim.prediction = {settings.predict, from_ms(settings.margin_ms)};
    setup.recording.asked_rate_hz = settings.rate_hz;
    return setup;
}

void use_calibration(EngineSetup& setup, const Settings& settings, const Lighting& lighting) {
    const Calibration& calibration = lighting.calibration.value();
    setup.direction.aim.calibration = calibration;
    setup.inference.screen = make_ghost_filter(calibration, lighting.projections);
    if (settings.crop.empty()) setup.view.crop = projected_area(calibration);
}

EngineSetup show_setup(const Settings& settings, const GlSystem& gl, const Notify& notify, bool show_audience) {
    const bool simulated = settings.source == "sim";
    const Settings suited = simulated ? suited_to_stage(settings, gl) : settings;
    EngineSetup setup = basic_setup(suited, gl);
    Lighting lighting;
    setup.projections = lighting.projections;
    if (simulated || settings.model == "floor") setup.direction.copy = Direction::Copy::small;
    std::unique_ptr<Stage> stage =
        simulated ? std::make_unique<Stage>(stage_options(suited), lighting.projections, Clock::now()) : nullptr;
    if (simulated) {
        lighting.calibration = stage->calibration();
        use_calibration(setup, settings, lighting);
    }
    setup.detectors = load_detectors(settings, lighting);
    const auto manual = [](int value) { return value >= 0 ? std::optional(value) : std::nullopt; };
    setup.source =
        simulated
            ? stage_source(std::move(stage), show_audience)
            : open_video({settings.source, settings.camera_size, {manual(settings.exposure), manual(settings.gain)}},
                         notify);
    return setup;
}

}  // namespace followspot
