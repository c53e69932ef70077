#pragma once

#include <array>
#include <memory>

#include "core/mailbox.h"
#include "gpu/gl_objects.h"
#include "world/detection.h"
#include "world/track.h"

namespace followspot {

class CudaInterop;

/// Hands detections and their tracks from the inference thread to the render thread. Each of three OpenGL buffers
/// holds a DetectionBlock, filled by CUDA where it can be and uploaded where it cannot.
class InteropRing {
public:
    /// Made and destroyed with a context current.
    InteropRing();
    InteropRing(const InteropRing&) = delete;
    InteropRing& operator=(const InteropRing&) = delete;
    ~InteropRing();

    /// Registers the buffers with the thread's CUDA device. False if OpenGL runs elsewhere. Inference thread only.
    bool connect_cuda();
    void disconnect_cuda();

    /// Mapping a slot makes the GPU switch to OpenGL and back, which takes longer than a small network. Done ahead,
    /// between two frames, it adds nothing to a detection's age. Inference thread only.
    bool needs_mapping() const;
    void map_next();

    /// Inference thread only, with its hidden context current. `device` is the same block in GPU memory, or null.
    /// Returns when the slot is whole and published. True if it went by interop.
    bool publish(const TrackSet& tracks, const DetectionBlock& host, const DetectionBlock* device);

    struct Slot {
        const TrackSet& tracks;
        unsigned buffer;
    };

    /// Render thread only; never waits. Gives up the slot of the call before, so the GPU must have finished with it.
    Slot newest();

private:
    std::array<GlObject, 3> buffers_;
    Mailbox<TrackSet> tracks_;
    std::unique_ptr<CudaInterop> cuda_;
};

}  // namespace followspot
