#pragma once

#include <filesystem>

#include "core/error.h"

namespace followspot {

/// Copies a show, under its own name, and all the files that it uses into a folder that is new or empty. Returns the
/// copy of the show. Throws if a file is missing or cannot be copied, and then leaves nothing behind.
std::filesystem::path pack_show(const std::filesystem::path& file, const std::filesystem::path& folder,
                                const Notify& notify);

}  // namespace followspot
