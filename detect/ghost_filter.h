#pragma once

#include <functional>

#include "world/observation.h"
#include "world/projections.h"
#include "world/venue.h"

namespace followspot {

/// Takes the score from detections that are only our own light on the bare floor, which would otherwise keep
/// themselves alive. It learns the floor from the observations of one observer.
using GhostFilter = std::function<void(Observation& observation, const std::shared_ptr<const Venue>& venue)>;

GhostFilter make_ghost_filter(std::shared_ptr<ProjectionHistory> projections);

}  // namespace followspot
