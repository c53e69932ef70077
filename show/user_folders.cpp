#include "show/user_folders.h"

#include <glib.h>

namespace followspot {

std::filesystem::path cache_folder() {
    return std::filesystem::path(g_get_user_cache_dir()) / "followspot";
}

std::filesystem::path model_folder() {
    return std::filesystem::path(g_get_user_data_dir()) / "followspot" / "models";
}

std::filesystem::path config_folder() {
    return std::filesystem::path(g_get_user_config_dir()) / "followspot";
}

std::filesystem::path state_folder() {
    return std::filesystem::path(g_get_user_state_dir()) / "followspot";
}

}  // namespace followspot
