#include "core/error.h"
#include "gpu/cuda_device.h"
#include "gpu/cuda_interop.h"

namespace followspot {

CudaDevice use_cuda_device(int /*index*/) {
    fail("this build has no CUDA: no toolkit was found when it was compiled");
}

std::size_t used_device_bytes() {
    return 0;
}

std::unique_ptr<CudaInterop> make_cuda_interop(std::span<const GlObject> /*buffers*/) {
    return nullptr;
}

}  // namespace followspot
