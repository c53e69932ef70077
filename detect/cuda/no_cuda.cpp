#include "detect/cuda/cuda_detector.h"
#include "gpu/cuda_device.h"

namespace followspot {

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the model.
std::unique_ptr<CudaDetector> make_cuda_detector(std::shared_ptr<const Model> /*model*/, const CudaOptions& options) {
    use_cuda_device(options.device);  // Throws the reason.
    return nullptr;
}

}  // namespace followspot
