#pragma once

// What an operator runs. Each blocks for some seconds, and leaves its last pattern up until the rig is destroyed.
// What the rig throws passes through. Those that are done by hand, and `solve_lenses`, are in solvers.h.

#include "calibrate/rig.h"
#include "calibrate/solvers.h"

namespace followspot {

/// Finds the floor, and measures the delay. What `previous` knows of the lenses is kept where it still fits.
CalibrationResult calibrate_floor(Rig& rig, const std::optional<Calibration>& previous = {});

/// The second pass, with a board raised over the floor.
CalibrationResult calibrate_raised(Rig& rig, const Calibration& floor, const RaisedBoard& board);

/// One pose for `solve_lenses`. Throws a Refusal, in words for the operator.
BoardView capture_board(Rig& rig, const Chessboard& board);

/// Gives the same calibration with its `light_delay` measured.
CalibrationResult measure_latency(Rig& rig, const Calibration& calibration);

/// Accepted if light still lands where it should on the floor. Its verdict holds no calibration.
CalibrationResult check_alignment(Rig& rig, const Calibration& calibration);

}  // namespace followspot
