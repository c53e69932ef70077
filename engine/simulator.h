#pragma once

#include "media/source.h"
#include "show/settings.h"
#include "world/calibration.h"
#include "world/projections.h"

namespace followspot {

/// What stands behind the simulated source. It is built on the engine, so the program hands it in. Any thread.
struct Simulator {
    /// With the output and the rates that the stage needs, where they are not set.
    Settings (*adapt)(Settings settings, bool draws_in_software) = nullptr;

    /// The stage is lit by `projections`. With `show_audience` the source's status carries the audience's view.
    std::unique_ptr<Source> (*open)(const Settings& settings, std::size_t camera,
                                    std::shared_ptr<ProjectionHistory> projections, bool show_audience) = nullptr;

    /// The stage's own calibration of a camera and an output, or else the one from a file, completed for the stage.
    Calibration (*calibration)(const Settings& settings, const std::optional<Calibration>& from_file,
                               std::size_t camera, std::size_t output) = nullptr;
};

}  // namespace followspot
