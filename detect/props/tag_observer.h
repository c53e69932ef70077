#pragma once

#include <span>

#include "world/prop.h"

namespace followspot {

/// Throws for a family or a tag that does not exist, and for a tag that one of `others` has too.
void check_tags(const Prop& prop, std::span<const Prop> others);

}  // namespace followspot
