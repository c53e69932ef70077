#pragma once

// The settings of several cameras and outputs. The first's paths are camera.KEY and output.KEY, and any one's are
// cameras.N.KEY and outputs.N.KEY, counted from 1.

#include "show/settings.h"

namespace followspot {

/// A setting of one device, or of the whole show. Its name is the same for every device.
struct PlacedSetting : Member<Settings> {
    std::string path;
    std::size_t device = 0;

    bool is_in(const Settings& settings) const;
};

/// All that there are with so many devices.
std::vector<const PlacedSetting*> settings_in(const Settings& settings);

/// For cameras.N.KEY and outputs.N.KEY in any letter case, whether a show has that device or not. Otherwise null.
const PlacedSetting* find_device_setting(std::string_view path);

/// From a path of the first device to the same of another.
std::string device_path(std::string_view name, std::size_t index);

/// The whole picture if the text is empty. Throws unless it is one rectangle.
Box parse_area(std::string_view area);

/// The whole picture for an output with a calibration file.
Box area_of(const OutputSettings& output);

/// Those of the second output and on.
std::vector<std::string> further_displays(const Settings& settings);

/// What is wrong between the devices: "PATH: CAUSE" for each.
std::vector<std::string> device_problems(const Settings& settings);

}  // namespace followspot
