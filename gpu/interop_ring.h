#pragma once

#include <array>

#include "gpu/gl_objects.h"
#include "world/observer.h"

namespace followspot {

class CudaInterop;

/// Hands an observer's detections to the shaders. Each of its OpenGL buffers holds a DetectionBlock, filled by CUDA
/// where it can be and uploaded where it cannot. Made, used and destroyed with a context current.
class InteropRing final : public SlotWriter {
public:
    InteropRing();
    ~InteropRing() override;

    bool connect_cuda(int device) override;
    void disconnect_cuda() override;
    bool has_room() override;
    bool needs_mapping() const override;
    void map_next() override;
    SlotLease fill(const DetectionBlock& host, const DetectionBlock* device) override;

private:
    /// One being drawn, one waiting for the renderer, one being tracked, one waiting for that, and one being filled.
    static constexpr std::size_t slot_count = 5;

    std::array<GlObject, slot_count> buffers_;
    std::array<std::weak_ptr<const DetectionSlot>, slot_count> leases_;
    unsigned next_ = 0;
    std::uint32_t sequence_ = 0;
    std::unique_ptr<CudaInterop> cuda_;
    int device_ = 0;
};

}  // namespace followspot
