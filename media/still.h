#pragma once

#include <filesystem>

#include "world/frame.h"

namespace followspot {

/// A JPEG or PNG file as RGB. One larger than `max_image_side` is refused before it is decoded.
Frame read_image(const std::filesystem::path& file);

/// The same as RGBA with straight alpha, for showing: top row first, with no padding.
Frame read_rgba_image(const std::filesystem::path& file);

void write_png(const std::filesystem::path& file, const Frame& picture);

}  // namespace followspot
