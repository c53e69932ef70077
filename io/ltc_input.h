#pragma once

#include <memory>

#include "core/error.h"
#include "io/input.h"

namespace followspot {

/// Throws if the sound input cannot be opened. One that goes away later is waited for.
std::unique_ptr<Input> listen_for_ltc(const TimecodeSettings& settings, const Notify& notify);

}  // namespace followspot
