#include "app/engine/setup.h"

#include "app/show/user_folders.h"
#include "core/text.h"
#include "media/video_source.h"

namespace followspot {

ModelSource model_source(const Settings& settings) {
    if (settings.model.empty()) fail("no model was given: name one with --model, or see 'followspot models list'");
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

Detectors load_detectors(const Settings& settings, const GpuTurn& turn) {
    CudaOptions options = cuda_options(settings);
    options.turn = turn;
    return prepare_detectors(std::make_shared<const Model>(load_model(model_source(settings))), backend_of(settings),
                             options);
}

EngineSetup basic_setup(const Settings& settings, const GlSystem& gl) {
    EngineSetup setup{
        .detect = detect_options(settings), .cuda_device = settings.cuda_device, .governed = settings.governor};
    for (const std::string_view name : split(settings.classes, ',')) {
        if (!name.empty()) setup.classes.emplace_back(name);
    }
    setup.render = {settings.output_size.width > 0 ? settings.output_size : gl.natural_size(), settings.rate_hz,
                    from_ms(settings.light_delay_ms)};
    setup.recording.asked_rate_hz = settings.rate_hz;
    return setup;
}

EngineSetup show_setup(const Settings& settings, const GlSystem& gl, const Notify& notify) {
    if (settings.source.empty()) fail("no source was given: name a camera or a video with --source");
    EngineSetup setup = basic_setup(settings, gl);
    setup.detectors = load_detectors(settings);
    const auto manual = [](int value) { return value >= 0 ? std::optional(value) : std::nullopt; };
    setup.source =
        open_video({settings.source, settings.camera_size, {manual(settings.exposure), manual(settings.gain)}}, notify);
    return setup;
}

}  // namespace followspot
