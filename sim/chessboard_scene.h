#pragma once

#include "sim/scene.h"

namespace followspot {

/// The board on which the 3D calibration is rehearsed.
inline constexpr Size rehearsal_corners{9, 7};
inline constexpr double rehearsal_square_m = 0.032;

/// The name of a scene in which it stands still. Poses are counted from 0, and repeat after a few.
std::string chessboard_scene_name(std::size_t pose);

/// One of those, or "chessboard", in which it takes each pose in turn. Nothing for any other name.
std::optional<Scene> chessboard_scene(const std::string& name);

}  // namespace followspot
