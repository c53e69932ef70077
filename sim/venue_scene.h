#pragma once

#include "sim/scene.h"

namespace followspot {

/// A floor of ten metres by four with some rostra at the back. After two seconds a figure walks from end to end, to and
/// fro.
Scene venue_scene_with_walker();

/// One of so many that share the floor's length between them, and overlap their neighbours. No two hang alike.
PinholeModel venue_camera(std::size_t index, std::size_t count);
PinholeModel venue_projector(std::size_t index, std::size_t count);

}  // namespace followspot
