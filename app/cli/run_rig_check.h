#pragma once

#include <filesystem>

#include "show/show_document.h"

namespace followspot {

struct RigCheckOptions {
    std::filesystem::path show, report;
    double seconds = 0;  ///< To watch the projector for; zero for the default.
    bool wanted = false, pictures = false, headless = false;
};

/// Runs the show, checks its rig, prints the findings and writes the report. A fault is a result, not a failure.
void run_rig_check(const RigCheckOptions& options, const Overrides& overrides, bool json, const Notify& notify);

}  // namespace followspot
