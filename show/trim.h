#pragma once

// A correction by hand of where the light lands. It lies over the calibration and is no part of it, so it can be read
// and taken back, and a check of the rig does not see it.

#include "show/settings.h"
#include "world/pinhole_model.h"

namespace followspot {

inline constexpr double max_corner_shift_percent = 15;

/// From `output.trim_corners`: in percent, clockwise from the top left. Throws.
Quad corner_shifts(std::string_view trim_corners);
std::string corner_shifts_text(const Quad& shifts);

/// Where the trim puts the corners of a picture of this shape, which were from (0, 0) to (1, 1).
Quad trimmed_corners(const OutputSettings& output, double aspect);

/// The same projector, with all that it aims moved by the output's trim.
PinholeModel with_trim(PinholeModel projector, const OutputSettings& output);

}  // namespace followspot
