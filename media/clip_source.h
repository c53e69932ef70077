#pragma once

#include <filesystem>
#include <memory>

#include "core/error.h"
#include "media/source.h"

namespace followspot {

/// A video file in place of a camera: upright, at its own rate, and looping with no gap. Throws, naming the file and
/// the cause, if it cannot be played. After that it never throws: it reports what is wrong, and tries the file again.
std::unique_ptr<Source> open_clip_source(const std::filesystem::path& file, Notify notify);

}  // namespace followspot
