#include "media/codec/modules.h"

#include <dlfcn.h>

#include <filesystem>

#include "core/error.h"

namespace followspot {
namespace {

template <typename Module>
struct Loaded {
    const Module* module = nullptr;
    std::string problem;
};

/// It is never unloaded, since frames and threads that it made may outlive any owner.
template <typename Module>
Loaded<Module> load(const char* name, const char* symbol, const char* library) {
    std::error_code error;
    const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
    const std::filesystem::path relative = std::filesystem::path("lib/followspot") / name;
    const std::filesystem::path file = (exists(folder / relative, error) ? folder : folder.parent_path()) / relative;
    const std::string needs = text("it needs ", library, ", which cannot be loaded: ");
    void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr) return {nullptr, needs + dlerror()};
    const auto* module = static_cast<const Module*>(dlsym(handle, symbol));
    if (module == nullptr || module->version != module_version)
        return {nullptr, needs + file.string() + " belongs to another version of Followspot"};
    return {module, ""};
}

const Loaded<VideoModule>& loaded_video() {
    static const auto loaded = load<VideoModule>("video.so", "followspot_video", "FFmpeg");
    return loaded;
}

const Loaded<StillModule>& loaded_stills() {
    static const auto loaded = load<StillModule>("stills.so", "followspot_stills", "libvips");
    return loaded;
}

}  // namespace

const VideoModule& video_module() {
    if (loaded_video().module == nullptr) fail(loaded_video().problem);
    return *loaded_video().module;
}

const StillModule& still_module() {
    if (loaded_stills().module == nullptr) fail(loaded_stills().problem);
    return *loaded_stills().module;
}

std::string video_module_problem() {
    return loaded_video().problem;
}

std::string still_module_problem() {
    return loaded_stills().problem;
}

}  // namespace followspot
