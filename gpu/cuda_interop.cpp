#include "gpu/cuda_interop.h"

#include <glad/gl.h>

#include <cuda_gl_interop.h>

#include <vector>

#include "gpu/cuda_objects.h"

namespace followspot {
namespace {

using Registration = std::unique_ptr<cudaGraphicsResource, CudaDeleter<cudaGraphicsUnregisterResource>>;

/// Between two GPUs the driver would still register a buffer, and copy it through the host at every map.
bool gl_is_on_own_device() {
    int own = 0, of_gl = 0;
    unsigned count = 0;
    return cudaGetDevice(&own) == cudaSuccess && cudaGLGetDevices(&count, &of_gl, 1, cudaGLDeviceListAll) == cudaSuccess && count == 1 && of_gl == own;
}

class SharedBuffers final : public CudaInterop {
public:
    explicit SharedBuffers(std::span<const GlObject> buffers) {
        for (const GlObject& buffer : buffers) {
            cudaGraphicsResource_t resource = nullptr;
            if (!gl_is_on_own_device() || cudaGraphicsGLRegisterBuffer(&resource, buffer.name(), cudaGraphicsRegisterFlagsWriteDiscard) != cudaSuccess) {
                cudaGetLastError();
                slots_.clear();
                return;
            }
            slots_.emplace_back(resource);
        }
    }

    bool shares_buffers() const override { return !slots_.empty(); }

    void fill(unsigned slot, const DetectionBlock* device, std::size_t bytes) override {
        cudaGraphicsResource_t resource = slots_[slot].get();
        void* mapped = nullptr;
        std::size_t size = 0;
        check(cudaGraphicsMapResources(1, &resource, stream_.get()), "mapping a slot");
        check(cudaGraphicsResourceGetMappedPointer(&mapped, &size, resource), "mapping a slot");
        check(cudaMemcpyAsync(mapped, device, bytes, cudaMemcpyDeviceToDevice, stream_.get()), "filling a slot");
        check(cudaGraphicsUnmapResources(1, &resource, stream_.get()), "unmapping a slot");
        synchronise(stream_.get());
    }

    const DetectionBlock& download(const DetectionBlock* device, std::size_t bytes) override {
        if (!host_) host_ = allocate_pinned(sizeof(DetectionBlock));
        check(cudaMemcpyAsync(host_.get(), device, bytes, cudaMemcpyDeviceToHost, stream_.get()), "fetching masks");
        synchronise(stream_.get());
        return *static_cast<const DetectionBlock*>(host_.get());
    }

private:
    Stream stream_ = make_stream(StreamPriority::highest);
    std::vector<Registration> slots_;
    PinnedMemory host_;
};

}  // namespace

std::unique_ptr<CudaInterop> make_cuda_interop(std::span<const GlObject> buffers) { return std::make_unique<SharedBuffers>(buffers); }

}  // namespace followspot
