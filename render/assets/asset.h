#pragma once

#include <future>

#include "render/assets/uploader.h"
#include "render/shader/hang_guard.h"
#include "show/look.h"

namespace followspot {

class SoundMixer;

/// Each playhead of a clip counts, since each has a decoder.
inline constexpr int max_open_clips = 32;

/// What assets need from their loader.
struct LoaderContext {
    Size output;
    Notify notify;
    HangGuard& guard;
    TexturePool textures;
    Uploader uploader{output, textures};
    Guarded<std::map<std::string, std::vector<Parameter>>> shader_inputs;

    /// Its caller draws on the same thread, by a clock of its own. So a step waits for frames, and a run can be
    /// repeated.
    bool is_stepped = false;
    GlObject video_program;
    int open_clips = 0;
    std::atomic<std::uint64_t> video_frames = 0;  ///< Uploaded so far.
    bool may_upload_video = true;
    bool plays_sound = false;
    std::string sound_device;
    std::shared_ptr<SoundMixer> sound;  ///< Null until a clip has some.
    std::vector<std::future<void>> retiring;

    SoundMixer& mixer();

    /// Frees it on another thread: a decoder takes a while to stop, and other clips need their frames meanwhile.
    void retire(std::shared_ptr<void> slow_to_free);
};

/// A layer's image, video, shader or text. It is reloaded when its files change. Loader thread only.
class Asset {
public:
    Asset(const Asset&) = delete;
    Asset& operator=(const Asset&) = delete;
    virtual ~Asset() = default;

    bool is_loading() const { return loading_; }
    /// True once a load has ended, even in failure.
    bool has_loaded() const { return loaded_; }

    /// Does one short step of loading. True if it was the last. A failure is reported as a warning.
    bool load_step();

    /// Starts loading again once a changed file has stayed the same for two calls, so that it is not half written.
    bool reload_if_saved();

    /// Called at every step of the loader.
    virtual void update(TimePoint /*now*/) {}

    /// Of the nearest look that has it.
    enum class Standing { far, next, current };
    virtual void set_standing(Standing /*standing*/) {}

    /// A look that has it has just become the current one.
    virtual void note_cue() {}

    const LayerMedia& media() const { return media_; }
    virtual const LayerMedia& media_for(const Layer& /*layer*/) { return media_; }

protected:
    Asset(LoaderContext& context, std::vector<std::filesystem::path> files);

    /// True when it is done. It may throw. After either, the next call starts a new load.
    virtual bool do_load_step() = 0;

    void watch(std::vector<std::filesystem::path> files);
    void warn(const std::string& message) const { context_.notify(Severity::warning, message); }

    LoaderContext& context_;
    LayerMedia media_;

private:
    std::vector<std::filesystem::path> files_;
    std::uint64_t loaded_fingerprint_ = 0, last_fingerprint_ = 0;
    bool loading_ = true, loaded_ = false;
};

/// Changes when any of the files is saved, created or removed. Never zero.
std::uint64_t fingerprint_of(std::span<const std::filesystem::path> files);

struct AssetUse {
    std::string owner;      ///< The same for layers that are one running layer.
    long earlier_uses = 0;  ///< Of the file, in the same look.
};

/// Layers with the same key share an asset, and the key is empty if the layer needs none. A shader has values and
/// buffers of its own, so it is shared only by layers with the same owner.
std::string asset_key(const Layer& layer, std::span<const std::string> class_names, const AssetUse& use);
std::string video_key(const Layer& layer, const AssetUse& use);

/// For a layer that has a key. Loads nothing yet.
std::shared_ptr<Asset> make_asset(const Layer& layer, std::span<const std::string> class_names, LoaderContext& context);

std::shared_ptr<Asset> make_image_asset(const std::string& file, LoaderContext& context);
std::shared_ptr<Asset> make_video_asset(const Layer& layer, LoaderContext& context);
std::shared_ptr<Asset> make_shader_asset(const std::string& file, LoaderContext& context);
std::shared_ptr<Asset> make_text_asset(const Layer& layer, std::span<const std::string> class_names,
                                       LoaderContext& context);

}  // namespace followspot
