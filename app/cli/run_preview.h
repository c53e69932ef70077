#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace followspot {

struct PreviewOptions {
    std::filesystem::path shader, image, output;
    std::string size;  ///< WxH. If it is empty, the image's size or else 1280x720.
    double time_s = 0;
    int frames = 1;                   ///< Drawn at 60 Hz, the last at `time_s`, so that persistent buffers fill.
    double timeout_s = 30;            ///< For compiling, and for each frame.
    std::vector<std::string> values;  ///< NAME=VALUE.
};

/// Draws a shader into a PNG file. Throws on failure; if the shader never ends, it says so and ends the process.
void run_preview(const PreviewOptions& options);

}  // namespace followspot
