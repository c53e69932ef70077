#pragma once

#include <map>
#include <optional>

#include "show/settings.h"

namespace followspot {

/// Classes are named in lower case. A class's size comes first, then its height, then the mode.
struct DepthOptions {
    enum class Mode { height, feet, upright };

    Mode mode = Mode::height;
    std::optional<double> height_m;  ///< Otherwise the calibration's own.
    std::map<std::string, double> heights_m, sizes_m;
    double upright_m = 5;  ///< From the camera, along the floor.
};

/// From the settings `depth.*`. Throws, naming the setting, for text that is not CLASS=METRES,CLASS=METRES.
DepthOptions depth_options(const Settings& settings);

}  // namespace followspot
