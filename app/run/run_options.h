#pragma once

#include <filesystem>

#include "media/recording.h"

namespace followspot {

/// What the command line says of a run, besides its settings.
struct RunOptions {
    bool headless = false;
    double seconds = 0;
    std::filesystem::path report, frames_csv, trace, snapshot, record;
    double record_cap_mb = default_recording_cap_mb;
};

}  // namespace followspot
