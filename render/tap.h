#pragma once

#include "core/projections.h"
#include "gpu/gl_objects.h"

namespace followspot {

/// Reads a small copy of each frame back without waiting for it. It belongs to the context that made it.
class Tap {
public:
    explicit Tap(Mailbox<Projection>& out);

    /// Enqueues the copy.
    void start(const RenderTarget& picture) const;

    /// After the frame's fence. Allocates nothing.
    void publish(TimePoint photon);

private:
    Mailbox<Projection>& out_;
    RenderTarget small_{Projection::size};
    GlObject buffer_;
    const std::uint8_t* mapped_ = nullptr;
};

}  // namespace followspot
