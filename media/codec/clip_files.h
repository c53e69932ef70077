#pragma once

// What kind of media a file holds, told without a decoder.

#include <filesystem>

#include "media/codec/decoder.h"

namespace followspot {

/// True for a picture that does not move. A GIF always counts as a clip.
bool is_still_file(const std::filesystem::path& file);

bool is_animated_webp(const std::filesystem::path& file);

/// The sequence that starts at a numbered still, such as wave_0001.png, and runs to the first missing number. It has no
/// count unless there are at least two files.
NumberedFiles sequence_from(const std::filesystem::path& file);

/// All that a video layer reads: the files of that sequence, or else the one.
std::vector<std::filesystem::path> files_of_clip(const std::filesystem::path& file);

}  // namespace followspot
