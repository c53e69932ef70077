#pragma once

#include "render/assets/uploader.h"
#include "render/shader/hang_guard.h"
#include "show/look.h"

namespace followspot {

/// What assets need from their loader.
struct LoaderTools {
    Size output;
    Notify notify;
    HangGuard& guard;
    TexturePool textures;
    Uploader uploader{output, textures};
    Guarded<std::map<std::string, std::vector<Parameter>>> shader_inputs;
};

/// What a layer needs from outside the program, kept loaded and up to date. Loader's thread only.
class Asset {
public:
    Asset(const Asset&) = delete;
    Asset& operator=(const Asset&) = delete;
    virtual ~Asset() = default;

    bool is_loading() const { return loading_; }
    /// Or has failed to, at least once.
    bool has_loaded() const { return loaded_; }

    /// Does a part of the loading that is small, where it can be. True if that was the last. A failure is a warning.
    bool load_some();

    /// Starts loading again if one of its files has changed, and has been left alone since the last call.
    bool reload_if_saved();

    /// Called at every step.
    virtual void keep_up(TimePoint /*now*/) {}

    const Media& media() const { return media_; }
    virtual const Media& media_for(const Layer& /*layer*/) { return media_; }

protected:
    Asset(LoaderTools& tools, std::vector<std::filesystem::path> files);

    /// True when it is done. It may throw. Either way, the next call is the start of a new loading.
    virtual bool load_part() = 0;

    void watch(std::vector<std::filesystem::path> files);
    void warn(const std::string& message) const { tools_.notify(Severity::warning, message); }

    LoaderTools& tools_;
    Media media_;

private:
    std::vector<std::filesystem::path> files_;
    std::uint64_t loaded_stamp_ = 0, last_stamp_ = 0;
    bool loading_ = true, loaded_ = false;
};

/// Changes when any of the files is saved, made or removed. Never zero.
std::uint64_t stamp_of(std::span<const std::filesystem::path> files);

/// Layers with the same key share an asset, and one with none needs none. A shader has values and buffers of its own,
/// so it is shared only by layers with the same `owner`.
std::string asset_key(const Layer& layer, std::span<const std::string> class_names, const std::string& owner);

/// For a layer that has a key. Loads nothing yet.
std::shared_ptr<Asset> make_asset(const Layer& layer, std::span<const std::string> class_names, LoaderTools& tools);

std::shared_ptr<Asset> make_still(const std::string& file, LoaderTools& tools);
std::shared_ptr<Asset> make_video(const std::string& file, LoaderTools& tools);
std::shared_ptr<Asset> make_shader(const std::string& file, LoaderTools& tools);
std::shared_ptr<Asset> make_lettering(const Layer& layer, std::span<const std::string> class_names, LoaderTools& tools);

}  // namespace followspot
