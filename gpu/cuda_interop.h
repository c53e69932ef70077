#pragma once

#include <memory>
#include <span>

#include "gpu/gl_objects.h"
#include "world/detection.h"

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

    /// Takes a slot from OpenGL, unless one is held already, and waits until the GPU has done so.
    virtual void map(unsigned slot) = 0;
    virtual bool is_mapped() const = 0;

    /// Copies the first `bytes` of a block into the mapped slot, gives it back to OpenGL, and waits for the copy.
    virtual void fill(const DetectionBlock* device, std::size_t bytes) = 0;

    /// Unmaps the slot, if one is held, with nothing in it.
    virtual void give_back() = 0;

    /// Where the buffers are not shared: brings the first `bytes` of a block to the host, to be uploaded.
    virtual const DetectionBlock& download(const DetectionBlock* device, std::size_t bytes) = 0;
};

/// Null in a build without CUDA.
std::unique_ptr<CudaInterop> make_cuda_interop(std::span<const GlObject> buffers);

}  // namespace followspot
