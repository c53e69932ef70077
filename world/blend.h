#pragma once

#include "world/venue.h"

namespace followspot {

/// Sets each beam's `white` to that of the dimmest that it is blended with, and its `black` to the most that they
/// give anywhere together when they are sent black. A projector that has nothing to be blended with is left alone.
void level_beams(Venue& venue);

/// The lens of a projector that shows only an area of this one's picture, in the same pixels.
PinholeModel cropped(PinholeModel lens, const Box& area);

/// Whether another projector lights the floor at this place of an output, from (0, 0) to (1, 1).
bool is_in_overlap(const Venue& venue, std::size_t projector, Vec2 place);

/// The projector whose light most of a camera's view is under.
std::size_t main_projector(const Venue& venue, std::size_t camera);

}  // namespace followspot
