#pragma once

// The built-in GLSL sources, and the constants that they share with C++.

#include <string>
#include <string_view>

#include "world/track.h"

namespace followspot {

struct Effect;

/// The extra room is for lost objects whose trails are still visible.
inline constexpr int max_objects = max_tracks + 64;
inline constexpr int history_ticks = 256, ticks_per_s = 64;
/// The side of a mask's signed distance field, which has a margin around the mask.
inline constexpr int field_side = mask_side * 3 / 2;

inline constexpr int steps_per_s = 60;
/// How far from an outline the body field is drawn, in output heights.
inline constexpr float body_reach = 0.08F;

/// Bits of `layer.image_flags`.
inline constexpr int image_bottom_up = 1, image_premultiplied = 2, image_screen_space = 4;

/// A file of the folder `shaders`.
std::string_view glsl(std::string_view name);

/// Declares the interop slot.
std::string slot_glsl();

/// Declares the slot, the calibration and the object table. Its pose and history buffers can be `writable`.
std::string objects_glsl(bool writable);

/// Declares all of that, the effect's parameters and layer.glsl.
std::string layer_glsl(const Effect& effect);

}  // namespace followspot
