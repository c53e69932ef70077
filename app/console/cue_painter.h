#pragma once

#include <memory>

#include "render/render_state.h"

namespace followspot {

class LookLoader;

/// Draws cues that are not on stage. It draws on the CPU with a loader of its own, so it shares no GPU time, driver
/// lock or playing clip with the projector. Made, used and destroyed on one thread, which has no other context.
class CuePainter {
public:
    /// Throws if there is no software OpenGL.
    explicit CuePainter(Size size);
    CuePainter(const CuePainter&) = delete;
    CuePainter& operator=(const CuePainter&) = delete;
    ~CuePainter();

    Size size() const { return size_; }
    LookLoader& loader();

    /// One step of the loader.
    void load();

    Frame draw(const RenderInput& lit, TimePoint photon);

private:
    struct Parts;

    Size size_;
    std::unique_ptr<Parts> parts_;
};

}  // namespace followspot
