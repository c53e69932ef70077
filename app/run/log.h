#pragma once

#include <filesystem>

#include "core/error.h"

namespace followspot {

/// Messages to standard error, through a bounded queue and a thread of their own, so that a blocked terminal holds up
/// nobody. What is queued is written when the last copy of the result goes.
Notify make_log();

/// The same into a file, with the date and time. When it is full it becomes NAME.1.EXTENSION, and so on; four of
/// those are kept. One process for each file. Throws if it cannot be opened.
Notify make_rotating_log(const std::filesystem::path& file, std::size_t cap_bytes = 2 << 20);

}  // namespace followspot
