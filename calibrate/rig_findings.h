#pragma once

#include <vector>

#include "calibrate/rig_measurements.h"
#include "core/finding.h"

namespace followspot {

/// One finding on each topic, in a fixed order. docs/rig.md lists the limits.
std::vector<Finding> judge_rig(const RigMeasurements& measured);

}  // namespace followspot
