#pragma once

#include "render/post_processor.h"
#include "render/shader/hang_guard.h"

namespace followspot {

/// Draws looks in linear light, with one call for each layer however many objects it lights.
/// Render thread; after it is made it allocates nothing and never waits.
class LayerPainter {
public:
    /// It keeps the references.
    LayerPainter(Size size, ObjectTable& table, const PostProcessor& post, HangGuard& guard);

    /// `elapsed` is since the look was last drawn.
    void draw(const PreparedLook& look, Duration elapsed, const RenderTarget& canvas);

    /// Draws once with every program, on the cast's first object: drivers finish compiling only then.
    void rehearse(const RenderTarget& canvas);

private:
    void draw(const PreparedLayer& layer, Duration elapsed, const RenderTarget& canvas);
    void choose(const PreparedLayer& layer, Duration elapsed);
    bool bind_media(const PreparedLayer& layer, const RenderTarget& canvas);
    ShaderPicture run_shader(const PreparedLayer& layer, const RenderTarget& canvas);
    void fill_output(const PreparedLayer& layer);
    void draw_shapes(const GlObject& program);
    void draw_effect(const Effect& effect, const RenderTarget& canvas);
    void send_style() const;

    ObjectTable& objects_;
    const PostProcessor& post_;
    HangGuard& guard_;
    std::map<std::string_view, GlObject> programs_;  ///< By the effect's file.
    GlObject cover_program_;
    GlObject style_buffer_ = make_buffer(sizeof(LayerStyle));
    GlObject vertex_array_ = make_vertex_array();
    RenderTarget cover_, below_;
    ShaderCanvas shader_canvas_;

    // Of the layer that is being drawn.
    LayerStyle style_;
    int chosen_ = 0;
    double largest_ = 0;  ///< Of the chosen, in output heights.
    std::vector<ShaderObject> shader_objects_;
};

}  // namespace followspot
