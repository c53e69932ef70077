#pragma once

#include <memory>

#include "detect/props/prop_tracker.h"

namespace followspot {

/// Follows a prop of any shape. A match's corners are those of its upright box.
/// Throws if the prop has no view, or if a view's box is too small, outside its picture or blank.
std::unique_ptr<PropTracker> make_shape_tracker(const Prop& prop);

}  // namespace followspot
