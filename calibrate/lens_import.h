#pragma once

#include <filesystem>

#include "world/calibration.h"

namespace followspot {

/// Reads OpenCV's YAML, XML and JSON, ROS's YAML and INI, and procam-calibration's XML. If the file gives no image
/// size, the lens has a size of zero and takes that of the first image it is used with. Throws, naming the file.
Calibration import_lenses(const std::filesystem::path& file);

}  // namespace followspot
