#pragma once

#include <cstddef>
#include <string>

namespace followspot {

struct CudaDevice {
    int index = 0;
    std::string name;
    int capability = 0;  ///< 86 for 8.6.
    int multiprocessors = 0;
    std::size_t shared_memory_bytes = 0;  ///< The most that one block can have.
    int driver_version = 0;
};

/// Makes a device the calling thread's. Throws with the reason if the build, the driver or the device is missing.
CudaDevice use_cuda_device(int index);

/// Memory in use on the calling thread's device, by every process.
std::size_t used_device_bytes();

}  // namespace followspot
