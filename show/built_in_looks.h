#pragma once

// The two parts of `built_in_looks`.

#include "show/look.h"

namespace followspot {

/// Spots, outlines and the like: the first nine cues of a show that has no looks of its own.
std::vector<Look> plain_looks();

/// Finished pieces for dancers, most of them simulated.
std::vector<Look> stage_looks();

}  // namespace followspot
