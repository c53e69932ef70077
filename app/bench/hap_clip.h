#pragma once

#include <filesystem>

#include "world/geometry.h"

namespace followspot {

/// Writes an AVI file of HAP frames: drifting colours with enough grain to compress about as badly as real footage.
void write_hap_clip(const std::filesystem::path& file, Size size, double fps, int frames);

}  // namespace followspot
