#pragma once

#include <string>
#include <string_view>

namespace followspot {

/// Such as "535.247.01"; empty if NVIDIA's kernel module is not loaded.
std::string nvidia_driver_version();

/// How to get a build that uses CUDA under that driver.
std::string cuda_advice(std::string_view driver_version);

}  // namespace followspot
