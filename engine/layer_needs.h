#pragma once

#include "show/look.h"
#include "world/observer.h"

namespace followspot {

/// Names the first layer of a look that needs masks or keypoints which these observers do not give, and says what to
/// load. Empty if there is none.
std::string unmet_need(const Look& look, std::span<const ObserverStatus> observers);

}  // namespace followspot
