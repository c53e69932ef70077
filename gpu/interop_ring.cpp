#include "gpu/interop_ring.h"

#include <glad/gl.h>

#include "gpu/cuda_interop.h"

namespace followspot {
namespace {

/// How much of a block, from its start, holds anything.
std::size_t used_bytes(const DetectionBlock& block) {
    if (block.has_masks != 0) return offsetof(DetectionBlock, masks) + block.count * sizeof block.masks[0];
    if (block.keypoint_count > 0) return offsetof(DetectionBlock, keypoints) + block.count * sizeof block.keypoints[0];
    return offsetof(DetectionBlock, items) + block.count * sizeof block.items[0];
}

}  // namespace

InteropRing::InteropRing() {
    for (GlObject& buffer : buffers_) buffer = make_buffer(sizeof(DetectionBlock));
    finish_gl(Clock::now());  // Other contexts see only what has been done.
}

InteropRing::~InteropRing() = default;

bool InteropRing::connect_cuda() {
    if (!cuda_) cuda_ = make_cuda_interop(buffers_);
    return cuda_ && cuda_->shares_buffers();
}

void InteropRing::disconnect_cuda() {
    cuda_.reset();
}

bool InteropRing::needs_mapping() const {
    return cuda_ && cuda_->shares_buffers() && !cuda_->is_mapped();
}

void InteropRing::map_next() {
    cuda_->map(tracks_.draft_index());
}

bool InteropRing::publish(const TrackSet& tracks, const DetectionBlock& host, const DetectionBlock* device) {
    const unsigned slot = tracks_.draft_index();
    const std::size_t bytes = used_bytes(host);
    const bool shared = device != nullptr && connect_cuda();
    if (shared) {
        map_next();
        cuda_->fill(device, bytes);
    } else {
        if (cuda_) cuda_->give_back();
        const DetectionBlock& whole = device != nullptr && host.has_masks != 0 ? cuda_->download(device, bytes) : host;
        glNamedBufferSubData(buffers_[slot].name(), 0, static_cast<GLsizeiptr>(bytes), &whole);
        finish_gl(Clock::now());
    }
    TrackSet& draft = tracks_.draft() = tracks;
    // The shaders add to the slot's box, which is not always the one that the tracker was given.
    for (Track& track : std::span(draft.items).first(draft.count)) {
        if (track.detection >= 0) track.measured = host.items[track.detection].box;
    }
    tracks_.publish();
    return shared;
}

InteropRing::Slot InteropRing::newest() {
    const TrackSet& tracks = tracks_.read();
    return {tracks, buffers_[tracks_.read_index()].name()};
}

}  // namespace followspot
