#pragma once

#include "render/post_processor.h"
#include "render/shader/hang_guard.h"
#include "render/shared_simulation.h"

namespace followspot {

/// Draws looks in linear light, with one call for each layer however many objects it lights.
/// Render thread; after `warm_up` it allocates nothing and never waits.
class LayerPainter {
public:
    /// The referenced objects must outlive it. With no `shared` it runs simulations of its own.
    LayerPainter(Size size, ObjectTable& table, const PostProcessor& post, HangGuard& guard, SharedSimulation* shared);

    /// Before the looks of each frame. `detail` is that of `RenderState`.
    /// A layer that is drawn for the first time begins at `cue_age`, if that is given.
    void begin_frame(double detail, std::optional<Duration> cue_age = {});

    /// `elapsed` is since the look was last drawn.
    void draw(const PreparedLook& look, Duration elapsed, const RenderTarget& canvas);

    /// After the looks of each frame. The table may then no longer be bound.
    void end_frame();

    /// Draws once with every program, on the table's first object: drivers finish compiling only then. A shared
    /// simulation shows only in the frame after its step, so `next_frame` must end one and begin another.
    void warm_up(const RenderTarget& canvas, const std::function<void()>& next_frame);

private:
    void draw(const PreparedLayer& layer, Duration elapsed, const RenderTarget& canvas);
    void draw_coverage(const PreparedLayer& layer);
    void draw_on_shapes(const PreparedLayer& layer, const RenderTarget& canvas);
    void draw_on_stage(const PreparedLayer& layer, const RenderTarget& canvas);
    bool simulate(const PreparedLayer& layer);
    bool bind_media(const PreparedLayer& layer, const RenderTarget& canvas);
    void gather_for_shader(const Shader& shader);
    ShaderOutput run_shader(const PreparedLayer& layer, const RenderTarget& canvas);
    void draw_effect(const Effect& effect, const RenderTarget& canvas);

    ObjectTable& objects_;
    const PostProcessor& post_;
    HangGuard& guard_;
    EffectPrograms programs_;
    GlObject coverage_program_;
    RenderTarget coverage_, layers_below_;
    std::optional<RenderTarget> reduced_;  ///< A costly layer, in its bottom left corner.
    SimulationPool simulations_;
    SharedSimulation* shared_;
    ShaderCanvas shader_canvas_;
    std::uint64_t frame_ = 1;
    std::optional<Duration> cue_age_;
    double detail_ = 1;

    // State of the layer that is being drawn.
    ShapePainter shapes_;
    LayerUniforms& uniforms_ = shapes_.uniforms;
    std::vector<ShaderObject> shader_objects_;
};

}  // namespace followspot
