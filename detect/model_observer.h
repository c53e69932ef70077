#pragma once

#include "detect/backends.h"
#include "world/observer.h"

namespace followspot {

/// Runs a network on the newest frame: on the GPU slice by slice in the gaps between draws, or on the CPU. It blocks
/// only while the CPU runs the network. After a GPU error the CPU carries on.
std::unique_ptr<Observer> observe_with(Detectors detectors);

}  // namespace followspot
