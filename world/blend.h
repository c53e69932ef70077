#pragma once

#include "world/venue.h"

namespace followspot {

/// Sets each beam's `white` to that of the dimmest that it is blended with, and its `black` to the most that they
/// give anywhere together when they are sent black. A projector that has nothing to be blended with is left alone.
void level_beams(Venue& venue);

/// The projector whose light most of a camera's view is under.
std::size_t main_projector(const Venue& venue, std::size_t camera);

}  // namespace followspot
