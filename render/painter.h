#pragma once

#include "gpu/interop_ring.h"
#include "render/look_loader.h"

namespace followspot {

/// Draws the projector's picture off screen. It belongs to the context that was current when it was made.
class Painter {
public:
    Painter(Size size, LookLoader& looks);

    /// Puts a light on each track, where it will be at `photon`. Allocates nothing, and does not wait for the GPU.
    void draw(const InteropRing::Slot& slot, TimePoint photon, const Direction& direction = {});

    /// Adds this much invisible fragment work to every picture, for the benchmarks.
    void set_load(float rounds) { load_rounds_ = rounds; }

    const RenderTarget& target() const { return target_; }

    /// Copies the picture to the context's window.
    void show(Size window) const;

    /// Makes the least possible use of the window's back buffer.
    static void touch_window();

    /// Waits for the GPU, so it is not for a running show.
    Frame read_picture() const;

    /// What our shaders start with: the limits and the layout of a slot.
    static std::string shader_preamble();

private:
    RenderTarget target_;
    GlObject vertex_array_ = make_vertex_array();
    GlObject light_program_;
    GlObject load_program_;
    GlObject lights_;
    float load_rounds_ = 0;
};

}  // namespace followspot
