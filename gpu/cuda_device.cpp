#include "gpu/cuda_device.h"

#include "core/error.h"
#include "gpu/cuda_objects.h"

namespace followspot {

CudaDevice use_cuda_device(int index) {
    int driver = 0, count = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) fail("no NVIDIA driver is installed");
    if (driver / 1000 < CUDART_VERSION / 1000)
        fail("the NVIDIA driver supports CUDA ", driver / 1000, " and this build needs ", CUDART_VERSION / 1000,
             "; update the driver");
    check(cudaGetDeviceCount(&count), "looking for a GPU");
    if (index >= count) fail("there is no CUDA device ", index, "; the last is ", count - 1);
    check(cudaSetDevice(index), "starting");
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "reading the GPU's properties");
    return {index,
            properties.name,
            properties.major * 10 + properties.minor,
            properties.multiProcessorCount,
            properties.sharedMemPerBlockOptin,
            driver};
}

std::size_t used_device_bytes() {
    std::size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "reading the GPU's memory use");
    return total - free;
}

}  // namespace followspot
