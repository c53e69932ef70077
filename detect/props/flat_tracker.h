#pragma once

#include <memory>

#include "detect/props/prop_tracker.h"

namespace followspot {

/// Follows a flat prop by its print or, if it is blank, by its edges. Throws, with advice, if a view has neither.
std::unique_ptr<PropTracker> make_flat_tracker(const Prop& prop);

}  // namespace followspot
