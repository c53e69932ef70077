#pragma once

#include "render/post_processor.h"
#include "render/shader/hang_guard.h"

namespace followspot {

/// Draws looks in linear light, with one call for each layer however many objects it lights.
/// Render thread; after construction it allocates nothing and never waits.
class LayerPainter {
public:
    /// The referenced objects must outlive it.
    LayerPainter(Size size, ObjectTable& table, const PostProcessor& post, HangGuard& guard);

    /// `elapsed` is since the look was last drawn.
    void draw(const PreparedLook& look, Duration elapsed, const RenderTarget& canvas);

    /// Draws once with every program, on the table's first object: drivers finish compiling only then.
    void warm_up(const RenderTarget& canvas);

private:
    void draw(const PreparedLayer& layer, Duration elapsed, const RenderTarget& canvas);
    void select_objects(const PreparedLayer& layer, Duration elapsed);
    bool bind_media(const PreparedLayer& layer, const RenderTarget& canvas);
    ShaderOutput run_shader(const PreparedLayer& layer, const RenderTarget& canvas);
    void fill_output(const PreparedLayer& layer);
    void draw_shapes(const GlObject& program);
    void draw_effect(const Effect& effect, const RenderTarget& canvas);
    void upload_uniforms() const;

    ObjectTable& objects_;
    const PostProcessor& post_;
    HangGuard& guard_;
    std::map<std::string_view, GlObject> programs_;  ///< By the effect's file.
    GlObject coverage_program_;
    GlObject uniform_buffer_ = make_buffer(sizeof(LayerUniforms));
    GlObject vertex_array_ = make_vertex_array();
    RenderTarget coverage_, layers_below_;
    ShaderCanvas shader_canvas_;

    // State of the layer that is being drawn.
    LayerUniforms uniforms_;
    int selected_count_ = 0;
    double largest_size_ = 0;  ///< Of the selected objects, in output heights.
    std::vector<ShaderObject> shader_objects_;
};

}  // namespace followspot
