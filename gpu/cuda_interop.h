#pragma once

#include <memory>
#include <span>

#include "core/detection.h"
#include "gpu/gl_objects.h"

namespace followspot {

/// The CUDA side of the interop ring. Needs a context current that shares the buffers.
class CudaInterop {
public:
    CudaInterop() = default;
    CudaInterop(const CudaInterop&) = delete;
    CudaInterop& operator=(const CudaInterop&) = delete;
    virtual ~CudaInterop() = default;

    /// False if OpenGL is on another GPU, or is not NVIDIA's.
    virtual bool shares_buffers() const = 0;

    /// Copies the first `bytes` of a block from device to device, and waits for it.
    virtual void fill(unsigned slot, const DetectionBlock* device, std::size_t bytes) = 0;

    /// Where the buffers are not shared: brings the first `bytes` of a block to the host, to be uploaded.
    virtual const DetectionBlock& download(const DetectionBlock* device, std::size_t bytes) = 0;
};

/// Null in a build without CUDA.
std::unique_ptr<CudaInterop> make_cuda_interop(std::span<const GlObject> buffers);

}  // namespace followspot
