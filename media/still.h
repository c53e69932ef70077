#pragma once

#include <filesystem>

#include "world/frame.h"

namespace followspot {

/// A JPEG or PNG file as RGB, with its pixels as they are stored, for measuring. One larger than `max_image_side` is
/// refused before it is decoded.
Frame read_image(const std::filesystem::path& file);

/// A still of any kind for showing: upright sRGB with straight alpha, top row first, with no padding. An SVG is drawn
/// `drawing_side` pixels long, or at its own size. Where libvips is not installed it reads what `read_image` does.
Frame read_rgba_image(const std::filesystem::path& file, int drawing_side = 0);

void write_png(const std::filesystem::path& file, const Frame& picture);

}  // namespace followspot
