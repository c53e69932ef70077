#pragma once

#include <memory>

#include "render/render_state.h"

namespace followspot {

class LookLoader;

/// Draws cues that are not on stage. It draws on the CPU with a loader of its own, so it shares no GPU time, driver
/// lock or playing clip with the projector. Made, used and destroyed on one thread, which has no other context.
class CuePainter {
public:
    /// It draws this area of one projector's picture. Throws if there is no software OpenGL.
    explicit CuePainter(Size size, std::size_t projector = 0, const Box& area = {0, 0, 1, 1});
    CuePainter(const CuePainter&) = delete;
    CuePainter& operator=(const CuePainter&) = delete;
    ~CuePainter();

    LookLoader& loader();

    /// One step of the loader.
    void load();

    Frame draw(const RenderInput& lit, TimePoint photon);

private:
    struct Parts;

    std::unique_ptr<Parts> parts_;
};

}  // namespace followspot
