#pragma once

// From corners in a camera's picture to a prop's view, and back.

#include "world/prop.h"

namespace followspot {

/// Clockwise from the top left, whichever two opposite corners these are.
Quad corners_of_box(Vec2 one, Vec2 other);

/// In square pixels; negative if the corners go anticlockwise.
double signed_area(const Quad& corners);

/// Throws with advice if they cross, go anticlockwise, lie outside the picture or enclose next to nothing.
void check_corners(const Quad& corners, Size picture);

/// The prop with a margin of its own size on each side, where the frame has that. The picture's framing says where in
/// the camera's image it was. Throws as `check_corners` does.
PropView cut_view(const Frame& frame, const Quad& corners);

/// The view's corners in this frame, if the prop and what is around it still look as they did when it was taught.
std::optional<Quad> corners_if_unmoved(const PropView& view, const Frame& frame);

}  // namespace followspot
