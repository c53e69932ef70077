#pragma once

#include "world/prop.h"

namespace followspot {

// What is printed on the simulated stage's boards, for `StageObject::print`. A pixel is a millimetre.

inline constexpr Vec2 board_size_m{0.42, 0.297};

/// A pale poster for a board, with lettering and shapes of all sizes.
Frame poster_print();

/// A board with a tag in each corner, as the user would describe it.
Prop tagged_board();

/// White paper of a prop's size, with its tags.
Frame print_of_tags(const Prop& prop);

}  // namespace followspot
