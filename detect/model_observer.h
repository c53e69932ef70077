#pragma once

#include "detect/backends.h"
#include "world/observer.h"

namespace followspot {

/// Runs a network on the newest frame: on the GPU slice by slice in the gaps between draws, or on the CPU. It blocks
/// only while the CPU runs the network. After a GPU error the CPU carries on. With `close_ups`, a model that
/// gives masks also looks at a crop round each person, for as many as there is time for.
std::unique_ptr<Observer> observe_with(Detectors detectors, bool close_ups = false);

}  // namespace followspot
