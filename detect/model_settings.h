#pragma once

// From the settings `model.*` and `detect.*` to a loaded model.

#include "detect/backends.h"
#include "show/observer_type.h"

namespace followspot {

/// Finds a model that was downloaded by its name.
ModelSource model_source(const Settings& settings);
CudaOptions cuda_options(const Settings& settings);
Backend backend_of(const Settings& settings);

/// Loads the model that the request's settings name, and prepares its back ends.
Detectors load_detectors(const ObserverRequest& request);

}  // namespace followspot
