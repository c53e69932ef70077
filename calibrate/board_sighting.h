#pragma once

#include <vector>

#include "world/frame.h"

namespace followspot {

/// A quick look for a chessboard with so many inner corners, to tell the operator whether it is in view. The corners
/// are from (0, 0) to (1, 1), and too rough to calibrate with. None unless all are seen.
std::vector<Vec2> sight_board(const Frame& frame, Size corners);

}  // namespace followspot
