#include "detect/model_settings.h"

#include "core/text.h"
#include "core/worker.h"
#include "detect/model_observer.h"
#include "show/user_folders.h"

namespace followspot {
namespace {

/// A mistyped size, or a fader patched to it, must not take the show's memory.
void check_fits_beside_show(const Model& model) {
    constexpr double gib = 1 << 30, limit_gib = 2;
    double bytes = 0;
    for (const Node& node : model.graph.nodes) bytes += sizeof(float) * static_cast<double>(node.shape.elements());
    if (bytes > limit_gib * gib)
        fail(model.name, " needs about ", fixed(bytes / gib, 1),
             " GiB of memory at this size, and the limit during a show is ", limit_gib,
             " GiB; choose a smaller size, or start the show with this one");
}

std::vector<std::filesystem::path> files_of(const ObserverRequest& request) {
    const ModelSource source = model_source(request.settings);
    std::vector<std::filesystem::path> files{source.file, source.weights, source.names};
    for (const char* partner : {".cfg", ".weights", ".names"})
        files.push_back(std::filesystem::path(source.file).replace_extension(partner));
    return files;
}

std::unique_ptr<Observer> make(const ObserverRequest& request) {
    if (request.during_show) configure_thread("model loader", Worker::Urgency::background);
    return observe_with(load_detectors(request), request.settings.close_ups);
}

}  // namespace

extern const ObserverType model_observer{.name = built_in_name,
                                         .label = "Built in: balls and cards",
                                         .make = make,
                                         .settings = {"model."},
                                         .files = files_of};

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

Backend backend_of(const Settings& settings) {
    return settings.backend == "cuda" ? Backend::cuda : settings.backend == "cpu" ? Backend::cpu : Backend::automatic;
}

Detectors load_detectors(const ObserverRequest& request) {
    const Settings& settings = request.settings;
    const std::string key = values_text(settings, model_observer.settings) + saved_at(files_of(request));
    const auto model = request.shared->get<Model>(
        key, [&] { return std::make_shared<const Model>(load_model(model_source(settings))); });
    if (request.during_show && settings.model_size > 0) check_fits_beside_show(*model);
    CudaOptions options = cuda_options(settings);
    options.turn = request.turn;
    options.shared = request.shared;
    return prepare_detectors(model, backend_of(settings), options, request.cancelled);
}

}  // namespace followspot
