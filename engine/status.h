#pragma once

#include "detect/inference_loop.h"
#include "engine/telemetry.h"
#include "media/source.h"

namespace followspot {

struct EngineStatus {
    SourceStatus source;
    InferenceStatus inference;
    RunStatistics run;
    bool loading_model = false;
    Duration inference_silence{};  ///< Since that thread last took a step. It grows while a detector hangs.
};

}  // namespace followspot
