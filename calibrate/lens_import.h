#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "world/calibration.h"

namespace followspot {

/// Reads OpenCV's YAML, XML and JSON, ROS's YAML and INI, Kalibr's camera chains, and the files of projector
/// calibration tools. If the file gives no image size, the lens has a size of zero and takes that of the first image
/// it is used with. Throws, naming the file.
///
/// `fisheye` is for a file that does not name its model. What had to be assumed is added to `advice`.
Calibration import_lenses(const std::filesystem::path& file, bool fisheye = false,
                          std::vector<std::string>* advice = nullptr);

}  // namespace followspot
