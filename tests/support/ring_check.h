#pragma once

#include <functional>

#include "world/detection.h"

namespace followspot::test {

/// Gives the GPU's copy of a block, or null to have it uploaded. Called on the publishing thread.
using ToDevice = std::function<const DetectionBlock*(const DetectionBlock&)>;

/// Publishes numbered blocks from one thread while a shader reads them on another, and expects the numbers in a slot
/// to agree with one another and with its lease, and never to go back.
void expect_whole_slots_in_order(const ToDevice& to_device, bool by_interop);

}  // namespace followspot::test
