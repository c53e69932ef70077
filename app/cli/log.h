#pragma once

#include "core/error.h"

namespace followspot {

/// Messages to standard error, through a bounded queue and a thread of their own, so that a blocked terminal holds up
/// nobody. What is queued is written when the last copy of the result goes.
Notify make_log();

}  // namespace followspot
