#pragma once

#include <string>

namespace followspot {

/// Tells NVIDIA's driver, which reads these once as it loads, which display to sync to, to queue no frames, and
/// whether to draw for another GPU's screen. Variables that the user has set stay. Call it before GL starts.
void set_driver_environment(const std::string& sync_display, bool prime_offload);

/// Whether X offers an NVIDIA GPU as a second one, as on a hybrid laptop.
bool has_nvidia_offload_gpu();

bool is_wayland_session();

}  // namespace followspot
