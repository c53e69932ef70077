#pragma once

#include <memory>

#include "core/error.h"
#include "io/input.h"

namespace followspot {

/// Listens on a UDP port of one of this machine's addresses. Throws if the port cannot be had.
std::unique_ptr<Input> listen_for_osc(const std::string& address, int port, const Notify& notify);

}  // namespace followspot
