#include "render/assets/asset.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "media/content/sound_mixer.h"
#include "show/effect.h"

namespace followspot {

SoundMixer& LoaderContext::mixer() {
    if (!sound) sound = std::make_shared<SoundMixer>();
    sound->set_device(sound_device);
    return *sound;
}

void LoaderContext::retire(std::shared_ptr<void> slow_to_free) {
    std::erase_if(retiring, [](const std::future<void>& one) { return one.wait_for(0s) == std::future_status::ready; });
    retiring.push_back(std::async(std::launch::async, [last = std::move(slow_to_free)]() mutable { last.reset(); }));
}

Asset::Asset(LoaderContext& context, std::vector<std::filesystem::path> files) : context_(context) {
    watch(std::move(files));
}

void Asset::watch(std::vector<std::filesystem::path> files) {
    if (files == files_) return;
    files_ = std::move(files);
    loaded_fingerprint_ = last_fingerprint_ = fingerprint_of(files_);
}

bool Asset::load_step() {
    try {
        if (!do_load_step()) return false;
    } catch (const std::exception& error) {
        warn(error.what());
    }
    loading_ = false;
    loaded_ = true;
    return true;
}

bool Asset::reload_if_saved() {
    if (loading_ || files_.empty()) return false;
    const std::uint64_t fingerprint = fingerprint_of(files_);
    loading_ = std::exchange(last_fingerprint_, fingerprint) == fingerprint && fingerprint != loaded_fingerprint_;
    if (loading_) loaded_fingerprint_ = fingerprint;
    return loading_;
}

std::uint64_t fingerprint_of(std::span<const std::filesystem::path> files) {
    std::string metadata = saved_at(files);
    std::error_code missing;
    for (const std::filesystem::path& file : files) metadata += text(absolute(file, missing).lexically_normal());
    return std::hash<std::string>()(metadata) | 1U;
}

std::string asset_key(const Layer& layer, std::span<const std::string> class_names, const AssetUse& use) {
    const Effect* effect = find_effect(layer.content);
    if (effect == nullptr) return "";
    std::string key = text(static_cast<int>(effect->media), "\n");
    if (effect->media == Effect::Media::text) {
        for (const std::string& name : class_names) key += name + "\n";
        return key + value_text(parameter_named(layer, "font")) + "\n" + value_text(parameter_named(layer, "text"));
    }
    if (!effect->reads_file() || layer.file.empty()) return "";
    if (effect->media == Effect::Media::video) key += video_key(layer, use);
    return key + (effect->media == Effect::Media::shader ? use.owner + "\n" : "") + layer.file;
}

std::shared_ptr<Asset> make_asset(const Layer& layer, std::span<const std::string> class_names,
                                  LoaderContext& context) {
    switch (effect_named(layer.content).media) {
        case Effect::Media::text: return make_text_asset(layer, class_names, context);
        case Effect::Media::image: return make_image_asset(layer.file, context);
        case Effect::Media::video: return make_video_asset(layer, context);
        case Effect::Media::shader: return make_shader_asset(layer.file, context);
        case Effect::Media::none: break;
    }
    return nullptr;
}

}  // namespace followspot
