#pragma once

#include <filesystem>

namespace followspot {

/// Followspot's folders in the user's home, after the XDG convention. They may not exist yet.
std::filesystem::path cache_folder();
std::filesystem::path model_folder();
std::filesystem::path config_folder();
std::filesystem::path state_folder();  ///< Logs, and what must outlast a restart.

}  // namespace followspot
