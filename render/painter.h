#pragma once

#include "gpu/gl_objects.h"
#include "render/look_loader.h"

namespace followspot {

struct SharedStates;

/// Draws the projector's picture off screen. It belongs to the context that was current when it was made.
class Painter {
public:
    /// It draws this area of the picture of one of the venue's projectors. Painters with the same `shared` run
    /// each simulation once between them, in the render state's common view. Make one after the other.
    Painter(Size size, LookLoader& looks, std::size_t projector = 0, const Box& area = {0, 0, 1, 1},
            std::shared_ptr<SharedStates> shared = {});
    Painter(const Painter&) = delete;
    Painter& operator=(const Painter&) = delete;
    ~Painter();

    /// Puts the look on the tracks, where they will be at `photon`. Allocates nothing, and does not wait for the GPU,
    /// which must have finished the picture before. With `keep_looks`, changes to the looks wait for a later picture.
    void draw(const RenderInput& lit, TimePoint photon, const RenderState& state = {}, bool keep_looks = false);

    /// A cue is ready that has not been drawn yet.
    bool has_new_cue() const;

    /// The next picture may take far longer than the last: a cue is due, a blackout may end, or the idle look may give
    /// way.
    bool may_get_busier() const;

    /// Has the GPU switch to this context now, so that the next draw need not wait for that. It does not wait.
    void claim_gpu() const;

    /// Says that the GPU has finished the picture. If that takes long, the shaders in it are blamed. Other outputs
    /// get the steps that it took.
    void finished() const;

    /// Adds this much invisible fragment work to every picture, for the benchmarks.
    void set_load(float rounds) { load_rounds_ = rounds; }

    const RenderTarget& target() const { return target_; }

    /// Copies the picture to the context's window.
    void show(Size window) const;

    /// Makes the least possible use of the window's back buffer.
    static void touch_window();

    /// Waits for the GPU, so it is not for a running show.
    Frame read_picture() const;

    /// Makes all that any look needs, and draws once with every program. It has been done already, unless OpenGL draws
    /// in software: there each thing is made when a look first needs it.
    void warm_up();

private:
    struct Parts;

    LookLoader& looks_;
    std::size_t projector_;
    Box area_;
    RenderTarget target_;
    std::unique_ptr<Parts> parts_;
    const Prepared* prepared_ = nullptr;
    bool is_resting_ = false;
    std::optional<TimePoint> last_photon_;
    float load_rounds_ = 0;
};

}  // namespace followspot
