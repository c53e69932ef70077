#pragma once

#include "app/engine/recorder.h"
#include "core/source.h"
#include "detect/inference_loop.h"

namespace followspot {

struct EngineStatus {
    SourceStatus source;
    InferenceStatus inference;
    RunStatistics run;
    bool loading_model = false;
    Duration inference_silence{};  ///< Since that thread last took a step. It grows while a detector hangs.
};

}  // namespace followspot
