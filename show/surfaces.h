#pragma once

#include "show/look.h"
#include "world/pinhole_model.h"

namespace followspot {

/// A rectangle of the venue that layers can be pinned to: a floor cloth, a wall or a screen.
struct NamedSurface {
    std::string name;
    std::array<Vec3, 4> corners;  ///< Clockwise from its content's top left.
};

/// Entries are `NAME: floor X0,Y0,X1,Y1` or `NAME: wall X0,Y0,X1,Y1,BOTTOM,TOP`, in metres. Throws.
std::vector<NamedSurface> parse_surfaces(std::string_view surfaces);

/// Gives each layer that names a surface the corners at which this projector has it. The layer is turned off if there
/// is no such surface or projector, or if the projector does not face all of it.
void pin_to_surfaces(std::span<Look> looks, std::span<const NamedSurface> surfaces, const PinholeModel* projector);

/// "look NAME: CAUSE" for each layer whose surface the show lacks.
std::vector<std::string> surface_problems(std::span<const Look> looks, std::span<const NamedSurface> surfaces);

}  // namespace followspot
