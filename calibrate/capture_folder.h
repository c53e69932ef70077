#pragma once

#include <filesystem>

#include "calibrate/gray_code.h"

namespace followspot {

struct Captures {
    Matches matches;
    Frame white;
};

/// Decodes a folder of JPEG or PNG captures in OpenCV's Gray-code order, which ends with white and black. They are
/// sorted by name, with 2 before 10. Throws, naming the folder or the file.
Captures read_captures(const std::filesystem::path& folder, Size projector);

}  // namespace followspot
