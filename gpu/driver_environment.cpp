#include "gpu/driver_environment.h"

#include <X11/extensions/Xrandr.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <span>

namespace followspot {
namespace {

bool x_offers_nvidia_provider() {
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

/// The kernel marks the GPU that showed the boot screen, and that is the one that a Wayland desktop takes.
bool kernel_has_second_nvidia_gpu(const std::filesystem::path& pci_devices) {
    bool has_nvidia = false, other_booted = false;
    std::error_code missing;
    for (const auto& device : std::filesystem::directory_iterator(pci_devices, missing)) {
        const bool nvidia = std::filesystem::read_symlink(device.path() / "driver", missing).filename() == "nvidia";
        has_nvidia = has_nvidia || nvidia;
        other_booted = other_booted || (!nvidia && std::ifstream(device.path() / "boot_vga").get() == '1');
    }
    return has_nvidia && other_booted;
}

}  // namespace

void set_driver_environment(const std::string& sync_display) {
    setenv("__GL_MaxFramesAllowed", "1", 0);
    // With G-SYNC the display waits for each frame, so there is no vblank to aim the light at.
    for (const char* variable : {"__GL_GSYNC_ALLOWED", "__GL_VRR_ALLOWED"}) setenv(variable, "0", 0);
    constexpr const char* sync_variable = "__GL_SYNC_DISPLAY_DEVICE";
    static std::string set_by_us;
    const char* current = std::getenv(sync_variable);
    if (!sync_display.empty() && (current == nullptr || current == set_by_us)) {
        setenv(sync_variable, sync_display.c_str(), 1);
        set_by_us = sync_display;
    }
}

bool set_prime_offload(bool wanted) {
    constexpr const char *offload = "__NV_PRIME_RENDER_OFFLOAD", *vendor = "__GLX_VENDOR_LIBRARY_NAME";
    static bool set_by_us = false, vendor_set_by_us = false;
    if (wanted == set_by_us || (wanted && std::getenv(offload) != nullptr)) return false;
    set_by_us = wanted;
    if (wanted) {
        vendor_set_by_us = std::getenv(vendor) == nullptr;
        setenv(offload, "1", 0);
        setenv(vendor, "nvidia", 0);
    } else {
        unsetenv(offload);
        if (vendor_set_by_us) unsetenv(vendor);
    }
    return true;
}

bool has_nvidia_offload_gpu(const std::filesystem::path& pci_devices) {
    // XWayland lists no providers.
    return is_wayland_session() ? kernel_has_second_nvidia_gpu(pci_devices) : x_offers_nvidia_provider();
}

bool is_wayland_session() {
    return std::getenv("WAYLAND_DISPLAY") != nullptr;
}

}  // namespace followspot
