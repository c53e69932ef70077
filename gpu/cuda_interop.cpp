#include "gpu/cuda_interop.h"

#include <glad/gl.h>

#include <cuda_gl_interop.h>

#include <utility>
#include <vector>

#include "gpu/cuda_objects.h"

namespace followspot {
namespace {

using Registration = std::unique_ptr<cudaGraphicsResource, CudaDeleter<cudaGraphicsUnregisterResource>>;

/// Between two GPUs the driver would still register a buffer, and copy it through the host at every map.
bool gl_is_on_own_device() {
    int own = 0, of_gl = 0;
    unsigned count = 0;
    return cudaGetDevice(&own) == cudaSuccess &&
           cudaGLGetDevices(&count, &of_gl, 1, cudaGLDeviceListAll) == cudaSuccess && count == 1 && of_gl == own;
}

class SharedBuffers final : public CudaInterop {
public:
    explicit SharedBuffers(std::span<const GlObject> buffers) {
        for (const GlObject& buffer : buffers) {
            cudaGraphicsResource_t resource = nullptr;
            if (!gl_is_on_own_device() ||
                cudaGraphicsGLRegisterBuffer(&resource, buffer.name(), cudaGraphicsRegisterFlagsWriteDiscard) !=
                    cudaSuccess) {
                cudaGetLastError();
                slots_.clear();
                return;
            }
            slots_.emplace_back(resource);
        }
    }

    ~SharedBuffers() override { unmap(); }

    bool shares_buffers() const override { return !slots_.empty(); }

    void map(unsigned slot) override {
        if (is_mapped()) return;
        cudaGraphicsResource_t resource = slots_[slot].get();
        check(cudaGraphicsMapResources(1, &resource, stream_.get()), "mapping a slot");
        mapped_ = resource;
        synchronise(stream_.get());
    }

    bool is_mapped() const override { return mapped_ != nullptr; }

    void fill(const DetectionBlock* device, std::size_t bytes) override {
        void* memory = nullptr;
        std::size_t size = 0;
        check(cudaGraphicsResourceGetMappedPointer(&memory, &size, mapped_), "mapping a slot");
        check(cudaMemcpyAsync(memory, device, bytes, cudaMemcpyDeviceToDevice, stream_.get()), "filling a slot");
        check(unmap(), "unmapping a slot");
        synchronise(stream_.get());
    }

    void give_back() override { unmap(); }

    const DetectionBlock& download(const DetectionBlock* device, std::size_t bytes) override {
        if (!host_) host_ = allocate_pinned(sizeof(DetectionBlock));
        check(cudaMemcpyAsync(host_.get(), device, bytes, cudaMemcpyDeviceToHost, stream_.get()), "fetching masks");
        synchronise(stream_.get());
        return *static_cast<const DetectionBlock*>(host_.get());
    }

private:
    cudaError_t unmap() {
        cudaGraphicsResource_t resource = std::exchange(mapped_, nullptr);
        return resource != nullptr ? cudaGraphicsUnmapResources(1, &resource, stream_.get()) : cudaSuccess;
    }

    Stream stream_ = make_stream(StreamPriority::highest);
    std::vector<Registration> slots_;
    cudaGraphicsResource_t mapped_ = nullptr;
    PinnedMemory host_;
};

}  // namespace

std::unique_ptr<CudaInterop> make_cuda_interop(std::span<const GlObject> buffers) {
    return std::make_unique<SharedBuffers>(buffers);
}

}  // namespace followspot
