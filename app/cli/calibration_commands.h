#pragma once

#include <filesystem>

#include "calibrate/solvers.h"
#include "calibrate/venue_lenses.h"
#include "show/show.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace followspot {

/// Adds `calibrate` and `map`.
void add_calibration_commands(CLI::App& program, const Notify& notify);

struct CalibrateOptions {
    /// One of these three is given.
    std::filesystem::path show, import;
    std::vector<std::filesystem::path> captures;

    std::filesystem::path previous, output;
    Size projector, camera;
    std::optional<Chessboard> board;
    std::optional<RaisedBoard> raised;
    std::optional<Device> only;
    double length_m = 0;
    bool venue = false, latency = false, check = false, fisheye = false, headless = false, json = false;
};

/// Throws if the calibration is refused, and then saves nothing.
void run_calibrate(const CalibrateOptions& options, const Notify& notify);

void run_calibrate_venue(const CalibrateOptions& options, const Notify& notify);

/// For running a show while it is calibrated, when neither a model nor an old calibration should stand in the way.
Show with_nothing_to_follow(Settings settings);

/// From standard input to standard output, in OpenCV's pixels.
void run_map(const std::filesystem::path& file, std::optional<double> height_m);

}  // namespace followspot
