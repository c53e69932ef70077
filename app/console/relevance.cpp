#include "app/console/relevance.h"

#include <algorithm>

#include "core/text.h"
#include "engine/observer_table.h"
#include "media/codec/clip_files.h"
#include "show/effect.h"

namespace followspot {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

bool any_observer(const Settings& settings, const std::function<bool(const std::string&)>& test) {
    return test(settings.model) || std::ranges::any_of(items_of(settings.cameras[0].observers), test);
}

}  // namespace

bool applies(const Settings& settings, std::string_view path) {
    const auto is_network = [](const std::string& name) { return observer_type(name).name == built_in_name; };
    if (path == "depth.height_m") return settings.depth == "height";
    if (path == "depth.upright_m") return settings.depth == "upright";
    if (path == "master.idle_after_s") return !settings.idle_look.empty();
    if (path == "detect.blob_level")
        return any_observer(settings, [](const std::string& name) { return lower_case(name) == "blobs"; });
    if (path == "model.weights")
        return is_network(settings.model) && !settings.model.ends_with(".onnx") && settings.model != built_in_name;
    if (is_one_of(path, {"model.precision", "model.cuda_device"}) && settings.backend == "cpu") return false;
    if (path == "detect.iou" || (path.starts_with("model.") && path != "model.file"))
        return any_observer(settings, is_network);
    return true;
}

bool applies(const Layer& layer, std::string_view key) {
    const auto colour_by = layer.parameters.find("colour_by");
    const std::string colouring = colour_by != layer.parameters.end() ? value_text(colour_by->second) : "fixed";
    const Effect& effect = effect_named(layer.content);
    // A shader's inputs may have any names.
    const bool is_built_in = effect.media != Effect::Media::shader;
    if (key == "file") return effect.reads_file();
    if (key == "keypoints") return is_one_of(layer.shape, {"keypoint", "limb", "between"});
    if (key == "sequence_fps" && is_built_in) return is_still_file(layer.file);
    if (key == "surface") return layer.shape == "pin";
    if (key == "corners") return layer.shape == "pin" && layer.surface.empty();
    if (key == "inverse") return layer.inverse || effect.geometry == Effect::Geometry::fill;
    if (is_built_in && is_one_of(key, {"fast_colour", "full_speed"})) return colouring == "speed";
    if (is_built_in && key == "colour") return colouring != "identity";
    return true;
}

}  // namespace followspot
