#pragma once

#include "gpu/mapped_buffer.h"
#include "world/projections.h"

namespace followspot {

/// Reads a copy of each frame back without waiting for it. It belongs to the context that made it.
class Readback {
public:
    Readback(Mailbox<Projection>& out, Size output);

    /// Enqueues the copy, which is small unless it is asked for `whole`.
    void start(const RenderTarget& picture, bool whole);

    /// After the frame's fence. Allocates nothing.
    void publish(TimePoint photon);

private:
    Mailbox<Projection>& out_;
    RenderTarget small_{Projection::size}, whole_;
    Size copied_;
    MappedBuffer pixel_buffer_;
};

}  // namespace followspot
