#include "render/assets/asset.h"

#include <algorithm>
#include <utility>

#include "show/effect.h"

namespace followspot {

Asset::Asset(LoaderTools& tools, std::vector<std::filesystem::path> files) : tools_(tools) {
    watch(std::move(files));
}

void Asset::watch(std::vector<std::filesystem::path> files) {
    if (files == files_) return;
    files_ = std::move(files);
    loaded_stamp_ = last_stamp_ = stamp_of(files_);
}

bool Asset::load_some() {
    try {
        if (!load_part()) return false;
    } catch (const std::exception& error) {
        warn(error.what());
    }
    loading_ = false;
    loaded_ = true;
    return true;
}

bool Asset::reload_if_saved() {
    if (loading_ || files_.empty()) return false;
    const std::uint64_t stamp = stamp_of(files_);
    loading_ = std::exchange(last_stamp_, stamp) == stamp && stamp != loaded_stamp_;
    if (loading_) loaded_stamp_ = stamp;
    return loading_;
}

std::uint64_t stamp_of(std::span<const std::filesystem::path> files) {
    std::string facts;
    std::error_code missing;
    for (const std::filesystem::path& file : files)
        facts += text(absolute(file, missing).lexically_normal(), file_size(file, missing), " ",
                      last_write_time(file, missing).time_since_epoch().count());
    return std::hash<std::string>()(facts) | 1U;
}

std::string asset_key(const Layer& layer, std::span<const std::string> class_names, const std::string& owner) {
    const Effect* effect = find_effect(layer.content);
    if (effect == nullptr) return "";
    std::string key = text(static_cast<int>(effect->media), "\n");
    if (effect->media == Effect::Media::text) {
        for (const std::string& name : class_names) key += name + "\n";
        return key + value_text(parameter_named(layer, "font")) + "\n" + value_text(parameter_named(layer, "text"));
    }
    if (!effect->reads_file() || layer.file.empty()) return "";
    return key + (effect->media == Effect::Media::shader ? owner + "\n" : "") + layer.file;
}

std::shared_ptr<Asset> make_asset(const Layer& layer, std::span<const std::string> class_names, LoaderTools& tools) {
    switch (effect_named(layer.content).media) {
        case Effect::Media::text: return make_lettering(layer, class_names, tools);
        case Effect::Media::image: return make_still(layer.file, tools);
        case Effect::Media::video: return make_video(layer.file, tools);
        case Effect::Media::shader: return make_shader(layer.file, tools);
        case Effect::Media::none: break;
    }
    return nullptr;
}

}  // namespace followspot
