#include "gpu/interop_ring.h"

#include <glad/gl.h>

#include <utility>

#include "gpu/cuda_interop.h"
#include "gpu/software_turn.h"

namespace followspot {
namespace {

/// Besides the one that each output draws from: one waiting for the renderers, one being tracked, one waiting for
/// that, and one being filled.
constexpr std::size_t undrawn_slots = 4;

/// How much of a block, from its start, holds anything.
std::size_t used_bytes(const DetectionBlock& block) {
    if (block.has_masks != 0) return offsetof(DetectionBlock, masks) + block.count * sizeof block.masks[0];
    if (block.keypoint_count > 0) return offsetof(DetectionBlock, keypoints) + block.count * sizeof block.keypoints[0];
    return offsetof(DetectionBlock, items) + block.count * sizeof block.items[0];
}

}  // namespace

InteropRing::InteropRing(std::size_t outputs) : buffers_(outputs + undrawn_slots), leases_(buffers_.size()) {
    for (GlObject& buffer : buffers_) buffer = make_buffer(sizeof(DetectionBlock));
    finish_gl(Clock::now());  // Other contexts see only what has been done.
}

InteropRing::~InteropRing() = default;

bool InteropRing::connect_cuda(int device) {
    if (std::exchange(device_, device) != device) cuda_.reset();
    if (!cuda_) cuda_ = make_cuda_interop(buffers_);
    return cuda_ && cuda_->shares_buffers();
}

void InteropRing::disconnect_cuda() {
    cuda_.reset();
}

bool InteropRing::has_room() {
    // A slot that is free stays the next one, since it may be mapped already.
    for (std::size_t tried = 0; tried < leases_.size(); ++tried, next_ = (next_ + 1) % leases_.size()) {
        if (leases_[next_].expired()) return true;
    }
    return false;
}

bool InteropRing::needs_mapping() const {
    return cuda_ && cuda_->shares_buffers() && !cuda_->is_mapped();
}

void InteropRing::map_next() {
    cuda_->map(next_);
}

SlotLease InteropRing::fill(const DetectionBlock& host, const DetectionBlock* device) {
    if (!has_room()) fail("every slot for detections is in use");
    const std::size_t bytes = used_bytes(host);
    if (device != nullptr && cuda_->shares_buffers()) {
        map_next();
        cuda_->fill(device, bytes);
    } else {
        if (cuda_) cuda_->give_back();
        const DetectionBlock& whole = device != nullptr && host.has_masks != 0 ? cuda_->download(device, bytes) : host;
        const SoftwareTurn turn(SoftwareTurn::Among::outputs);
        glNamedBufferSubData(buffers_[next_].name(), 0, static_cast<GLsizeiptr>(bytes), &whole);
        finish_gl(Clock::now());
    }
    SlotLease lease = std::make_shared<const DetectionSlot>(DetectionSlot{buffers_[next_].name(), ++sequence_});
    leases_[next_] = lease;
    return lease;
}

}  // namespace followspot
