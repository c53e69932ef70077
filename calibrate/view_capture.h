#pragma once

#include <span>

#include "calibrate/delay_fit.h"
#include "calibrate/gray_code.h"
#include "calibrate/rig.h"

namespace followspot {

struct ViewCapture {
    Matches matches;
    std::optional<DelayMeasurement> delay;  ///< If it could be measured closely enough.
};

/// One projector shows its patterns once, and every camera watches. There is a rig for each camera, and the first also
/// projects. A camera that cannot read the patterns gives nothing. Each rig is used on a thread of its own.
std::vector<std::optional<ViewCapture>> capture_views(std::span<const std::unique_ptr<Rig>> rigs);

}  // namespace followspot
