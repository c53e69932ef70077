#pragma once

// The procedures that project patterns through a rig. Each blocks for some seconds, and leaves its last pattern up
// until the rig is destroyed. The rig's exceptions propagate. `solve_by_hand` and `solve_lenses` are in solvers.h.

#include "calibrate/delay_fit.h"
#include "calibrate/rig.h"
#include "calibrate/solvers.h"

namespace followspot {

/// Finds the floor, and measures the delay. The intrinsics and poses of `previous` are kept if they still fit.
CalibrationResult calibrate_floor(Rig& rig, const std::optional<Calibration>& previous = {});

/// The second pass, with a board raised over the floor.
CalibrationResult calibrate_raised(Rig& rig, const Calibration& floor, const RaisedBoard& board);

/// One pose for `solve_lenses`. Throws a Refusal if the chessboard is not found.
BoardView capture_board(Rig& rig, const Chessboard& board);

/// Needs no calibration. Throws a Refusal if the camera does not see the projector's light.
DelayMeasurement measure_delay(Rig& rig);

/// Gives the same calibration with its `light_delay` measured.
CalibrationResult measure_latency(Rig& rig, const Calibration& calibration);

/// Accepted if light still lands where it should on the floor. The result holds no calibration.
CalibrationResult check_alignment(Rig& rig, const Calibration& calibration);

}  // namespace followspot
