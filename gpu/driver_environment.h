#pragma once

#include <filesystem>
#include <string>

namespace followspot {

/// Tells NVIDIA's driver, which reads these once as it loads, which display to sync to, to keep a fixed refresh rate,
/// and to queue no frames. Variables that the user has set stay. Call it before GL starts.
void set_driver_environment(const std::string& sync_display);

/// Asks that the NVIDIA GPU draw for another GPU's screen, or takes that back. False if nothing was changed, as when
/// the user has chosen for themselves.
bool set_prime_offload(bool wanted);

/// Whether there is an NVIDIA GPU beside the one that runs the desktop, as on a hybrid laptop.
bool has_nvidia_offload_gpu(const std::filesystem::path& pci_devices = "/sys/bus/pci/devices");

bool is_wayland_session();

}  // namespace followspot
