#pragma once

#include <string>
#include <string_view>

#include "world/frame.h"

namespace followspot {

/// Pixels for a decoder to fill. Throws if a side is past `max_image_side`.
std::vector<std::uint8_t> room_for(std::int64_t width, std::int64_t height, int channels);

/// As RGB or RGBA, or with no `channels` as mono or RGB, whichever it is. Throws.
Frame decode_jpeg(std::string_view bytes, int channels = 0);

/// Of a mono or RGB picture, at a quality from 1 to 100. Throws.
std::string encode_jpeg(const Frame& picture, int quality);

}  // namespace followspot
