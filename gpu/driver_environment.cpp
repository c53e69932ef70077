#include "gpu/driver_environment.h"

#include <X11/extensions/Xrandr.h>

#include <cstdlib>
#include <memory>
#include <span>

namespace followspot {

void set_driver_environment(const std::string& sync_display, bool prime_offload) {
    setenv("__GL_MaxFramesAllowed", "1", 0);
    constexpr const char* sync_variable = "__GL_SYNC_DISPLAY_DEVICE";
    static std::string set_by_us;
    const char* current = std::getenv(sync_variable);
    if (!sync_display.empty() && (current == nullptr || current == set_by_us)) {
        setenv(sync_variable, sync_display.c_str(), 1);
        set_by_us = sync_display;
    }
    if (!prime_offload) return;
    setenv("__NV_PRIME_RENDER_OFFLOAD", "1", 0);
    setenv("__GLX_VENDOR_LIBRARY_NAME", "nvidia", 0);
}

bool has_nvidia_offload_gpu() {
    const std::unique_ptr<Display, decltype(&XCloseDisplay)> display(XOpenDisplay(nullptr), XCloseDisplay);
    int major = 0, minor = 0;
    constexpr int first_minor_with_providers = 4;
    if (!display || XRRQueryVersion(display.get(), &major, &minor) == 0 || minor < first_minor_with_providers)
        return false;
    const Window root = DefaultRootWindow(display.get());
    const std::unique_ptr<XRRScreenResources, decltype(&XRRFreeScreenResources)> screen(
        XRRGetScreenResourcesCurrent(display.get(), root), XRRFreeScreenResources);
    const std::unique_ptr<XRRProviderResources, decltype(&XRRFreeProviderResources)> providers(
        XRRGetProviderResources(display.get(), root), XRRFreeProviderResources);
    if (!screen || !providers) return false;
    for (const RRProvider provider : std::span(providers->providers, providers->nproviders)) {
        const std::unique_ptr<XRRProviderInfo, decltype(&XRRFreeProviderInfo)> info(
            XRRGetProviderInfo(display.get(), screen.get(), provider), XRRFreeProviderInfo);
        if (info && std::string_view(info->name, info->nameLen).starts_with("NVIDIA-G")) return true;
    }
    return false;
}

bool is_wayland_session() {
    return std::getenv("WAYLAND_DISPLAY") != nullptr;
}

}  // namespace followspot
