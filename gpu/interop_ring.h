#pragma once

#include <vector>

#include "gpu/gl_objects.h"
#include "world/observer.h"

namespace followspot {

class CudaInterop;

/// Hands an observer's detections to the shaders. Each of its OpenGL buffers holds a DetectionBlock, filled by CUDA
/// where it can be and uploaded where it cannot. Made, used and destroyed with a context current.
class InteropRing final : public SlotWriter {
public:
    explicit InteropRing(std::size_t outputs = 1);
    ~InteropRing() override;

    bool connect_cuda(int device) override;
    void disconnect_cuda() override;
    bool has_room() override;
    bool needs_mapping() const override;
    void map_next() override;
    SlotLease fill(const DetectionBlock& host, const DetectionBlock* device) override;

private:
    std::vector<GlObject> buffers_;
    std::vector<std::weak_ptr<const DetectionSlot>> leases_;
    unsigned next_ = 0;
    std::uint32_t sequence_ = 0;
    std::unique_ptr<CudaInterop> cuda_;
    int device_ = 0;
};

}  // namespace followspot
