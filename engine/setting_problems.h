#pragma once

#include "show/show.h"
#include "track/class_table.h"
#include "world/venue.h"

namespace followspot {

/// Settings that are each valid, but do not suit the detector's classes or the calibration: "PATH: CAUSE" for each.
/// An empty table stands for classes that are not known yet.
std::vector<std::string> setting_problems(const Show& show, const ClassTable& classes, const Venue& venue);

}  // namespace followspot
