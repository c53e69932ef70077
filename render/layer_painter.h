#pragma once

#include "render/body_field.h"
#include "render/effect_programs.h"
#include "render/post_processor.h"
#include "render/shader/hang_guard.h"
#include "render/simulation.h"

namespace followspot {

/// Draws looks in linear light, with one call for each layer however many objects it lights.
/// Render thread; after `warm_up` it allocates nothing and never waits.
class LayerPainter {
public:
    /// The referenced objects must outlive it.
    LayerPainter(Size size, ObjectTable& table, const PostProcessor& post, HangGuard& guard);

    /// Before the looks of each frame. `detail` is that of `RenderState`.
    /// A layer that is drawn for the first time begins at `cue_age`, if that is given.
    void begin_frame(double detail, std::optional<Duration> cue_age = {});

    /// `elapsed` is since the look was last drawn.
    void draw(const PreparedLook& look, Duration elapsed, const RenderTarget& canvas);

    /// Draws once with every program, on the table's first object: drivers finish compiling only then.
    void warm_up(const RenderTarget& canvas);

private:
    void draw(const PreparedLayer& layer, Duration elapsed, const RenderTarget& canvas);
    void draw_coverage(const PreparedLayer& layer);
    void draw_bodies(bool everywhere);
    void draw_on_shapes(const PreparedLayer& layer, const RenderTarget& canvas);
    void draw_on_stage(const PreparedLayer& layer, const RenderTarget& canvas);
    bool simulate(const PreparedLayer& layer);
    bool bind_media(const PreparedLayer& layer, const RenderTarget& canvas);
    void gather_for_shader(const Shader& shader);
    ShaderOutput run_shader(const PreparedLayer& layer, const RenderTarget& canvas);
    int shape_count() const;
    void draw_shapes(const GlObject& program);
    void draw_effect(const Effect& effect, const RenderTarget& canvas);
    void upload_uniforms() const;

    ObjectTable& objects_;
    const PostProcessor& post_;
    HangGuard& guard_;
    EffectPrograms programs_;
    GlObject coverage_program_;
    GlObject vertex_array_ = make_vertex_array();
    RenderTarget coverage_, layers_below_;
    std::optional<RenderTarget> reduced_;  ///< A costly layer, in its bottom left corner.
    std::optional<BodyField> bodies_;
    SimulationPool simulations_;
    ShaderCanvas shader_canvas_;
    std::uint64_t frame_ = 1;
    std::optional<Duration> cue_age_;
    double detail_ = 1;

    // State of the layer that is being drawn.
    LayerUniforms uniforms_;
    double largest_size_ = 0;  ///< Of the selected objects, in output heights.
    std::vector<ShaderObject> shader_objects_;
};

}  // namespace followspot
