#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "media/camera.h"

namespace followspot {

/// Whether the file begins as an AVI of JPEG frames does, which is what a USB camera's stream is saved as.
bool is_mjpeg_avi(const std::filesystem::path& file);

/// The next frames of a source, as `open_video` takes it, still compressed. None if it does not send MJPEG. Throws.
std::vector<std::string> read_jpeg_frames(const std::string& source, const ModeRequest& mode, std::size_t count);

}  // namespace followspot
