#pragma once

#include <filesystem>

#include "core/error.h"
#include "media/source.h"

namespace followspot {

/// A recording as a looping source, with the intervals and the delays that the camera had.
/// Throws, naming the file, unless it has a first frame.
std::unique_ptr<Source> open_replay(const std::filesystem::path& file, Notify notify);

}  // namespace followspot
