#include "sim/stage_calibration.h"

#include "show/calibration_file.h"
#include "sim/stage.h"

namespace followspot {
namespace {

/// In the order of `Mounting`.
constexpr std::array<std::string_view, 3> stage_files{
#include "resources/calibrations/table.toml.inc"
    ,
#include "resources/calibrations/hall.toml.inc"
    ,
#include "resources/calibrations/front.toml.inc"
};

}  // namespace

Calibration stage_calibration(const Scene& scene) {
    if (scene.mounting == Mounting::venue) return true_lenses(scene);
    Calibration calibration = parse_calibration(stage_files.at(static_cast<std::size_t>(scene.mounting)));
    calibration.height_m = scene.height_m;
    return calibration;
}

}  // namespace followspot
