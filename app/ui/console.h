#pragma once

#include <functional>
#include <string>

#include "app/engine/engine.h"

namespace followspot {

/// All that the console knows of the show. Each is called on the main thread.
struct ConsoleLinks {
    std::function<bool()> keep_running;  ///< Also handles the projector window's events.
    std::function<EngineStatus()> status;
    std::function<std::string()> warning;
    std::function<void(const std::string& file)> open_model;
};

/// Shows the operator's window until it is closed or the show ends.
void run_console(const ConsoleLinks& links);

}  // namespace followspot
