#pragma once

// The looks' shaders, and the figures that they share with the code.

#include <string>
#include <string_view>

#include "world/track.h"

namespace followspot {

struct Effect;

/// Beyond the tracks there is room for objects that have gone while their trails have not.
inline constexpr int max_objects = max_tracks + 64;
inline constexpr int history_ticks = 256, ticks_per_s = 64;
/// A mask's cells, and a margin round them.
inline constexpr int field_side = mask_side * 3 / 2;

/// Bits that say how a picture is to be read.
inline constexpr int picture_bottom_first = 1, picture_premultiplied = 2, picture_in_place = 4;

/// A file of the folder `shaders`.
std::string_view glsl(std::string_view name);

/// The limits and the layout of a slot.
std::string slot_glsl();

/// That, the calibration and the objects, whose memory is `writable` or not.
std::string objects_glsl(bool writable);

/// That, and what a layer with this effect needs.
std::string layer_glsl(const Effect& effect);

}  // namespace followspot
