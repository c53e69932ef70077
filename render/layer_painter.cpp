#include "render/layer_painter.h"

#include <glad/gl.h>

#include <algorithm>

#include "core/error.h"
#include "render/selection.h"

namespace followspot {
namespace {

using Geometry = Effect::Geometry;

GlObject make_coverage_program() {
    return make_effect_program(read_declaration({.file = "coverage.glsl", .glsl = glsl("coverage.glsl")}));
}

/// For premultiplied alpha. The canvas stays opaque, but a layer that is drawn apart from it keeps its coverage.
void use_blend(Blend blend, bool is_apart = false) {
    const GLenum destination = blend == Blend::screen ? GL_ONE_MINUS_SRC_COLOR
                               : blend == Blend::add  ? GL_ONE
                                                      : GL_ONE_MINUS_SRC_ALPHA;
    glEnable(GL_BLEND);
    glBlendEquationSeparate(blend == Blend::lighten ? GL_MAX : GL_FUNC_ADD, GL_FUNC_ADD);
    glBlendFuncSeparate(blend == Blend::multiply && !is_apart ? GL_DST_COLOR : GL_ONE, destination,
                        is_apart ? GL_ONE : GL_ZERO, is_apart ? GL_ONE_MINUS_SRC_ALPHA : GL_ONE);
}

void advance(Playback& playback, double cycle_hz, Duration elapsed) {
    playback.time += elapsed;
    double whole = 0;
    playback.phase = std::modf(playback.phase + cycle_hz * to_seconds(elapsed), &whole);
    playback.cycle += static_cast<std::uint32_t>(static_cast<std::uint64_t>(whole));
}

}  // namespace

LayerPainter::LayerPainter(Size size, ObjectTable& table, const PostProcessor& post, HangGuard& guard,
                           SharedSimulation* shared)
    : objects_(table),
      post_(post),
      guard_(guard),
      coverage_program_(make_coverage_program()),
      coverage_(size, GL_R8),
      layers_below_(size),
      simulations_(table.picture()),
      shared_(shared),
      shapes_(table) {
    shader_objects_.reserve(max_objects);
}

void LayerPainter::warm_up(const RenderTarget& canvas, const std::function<void()>& next_frame) {
    const GlObject empty_glyph_table = make_buffer(2 * sizeof(float) * max_glyphs);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, empty_glyph_table.name());
    objects_.use_masks();
    shared_ != nullptr ? shared_->make_all() : simulations_.make_all();
    for (const Effect& effect : effects()) {
        PreparedLayer layer = prepare_layer({.inverse = true, .content = std::string(effect.name)}, {}, {});
        layer.playback = std::make_shared<Playback>();
        // Apart from other outputs' layers, so that this one takes the steps itself.
        layer.identity = std::hash<std::string>()(text(effect.name, this));
        for (const double detail : {1.0, 0.5}) {
            begin_frame(detail);
            draw(layer, simulation_step, canvas);
            if (shared_ != nullptr && effect.is_simulated()) next_frame();
        }
        if (!effect.takes_stage()) draw_effect(effect, canvas);
    }
}

void LayerPainter::begin_frame(double detail, std::optional<Duration> cue_age) {
    constexpr double least_detail = 0.25;
    ++frame_;
    cue_age_ = cue_age;
    detail_ = std::clamp(detail, least_detail, 1.0);
}

void LayerPainter::draw(const PreparedLook& look, Duration elapsed, const RenderTarget& canvas) {
    post_.fill(look.background, canvas);
    for (const PreparedLayer& layer : look.layers) draw(layer, elapsed, canvas);
}

void LayerPainter::end_frame() {
    if (shared_ != nullptr) shared_->step(programs_);
}

void LayerPainter::gather_for_shader(const Shader& shader) {
    shader_objects_.clear();
    for (const std::uint32_t entry : std::span(uniforms_.selected).first(uniforms_.selected_count)) {
        const ScreenObject& object = object_of(entry, objects_.objects());
        shader_objects_.push_back({object.position, object.velocity, object.size,
                                   to_seconds(object.age % shader_time_period), static_cast<int>(object.id)});
    }
    if (shader.reads_bodies()) shapes_.draw_bodies(true);
}

ShaderOutput LayerPainter::run_shader(const PreparedLayer& layer, const RenderTarget& canvas) {
    ShaderImage input;
    if (layer.media.filters_layers_below) {
        post_.encode(canvas, {}, layers_below_);
        input = {layers_below_.texture.name(), layers_below_.size, false};
    }
    guard_.frame_draws(layer.media.shader_key);
    return layer.media.shader->draw(shader_canvas_, {.time = layer.playback->time,
                                                     .objects = shader_objects_,
                                                     .input = input,
                                                     .one_tile = stays_still(uniforms_.shape),
                                                     .has_bodies = true,
                                                     .detail = detail_,
                                                     .uploads = &objects_.uploads()});
}

/// False if the layer needs media that has not been loaded.
bool LayerPainter::bind_media(const PreparedLayer& layer, const RenderTarget& canvas) {
    const LayerMedia& media = layer.media;
    const auto use = [&](unsigned texture, Size size, int flags) {
        glBindTextureUnit(0, texture);
        uniforms_.tile_px = {static_cast<float>(size.width), static_cast<float>(size.height)};
        uniforms_.image_flags = flags;
        return texture != 0;
    };
    if (media.still) return use(media.still->texture.name(), media.still->size, image_premultiplied);
    if (media.video) {
        const ImageTexture* frame = media.video->frame(uniforms_.selected[0] & 0xffff);
        return frame != nullptr && use(frame->texture.name(), frame->size, 0);
    }
    if (media.shader) {
        const ShaderOutput output = run_shader(layer, canvas);
        uniforms_.tile_columns = output.columns;
        return use(output.texture, output.tile,
                   image_bottom_up | (media.filters_layers_below ? image_screen_space : 0));
    }
    if (media.glyphs) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, media.glyphs->table.name());
        uniforms_.element_count = media.glyphs->line_length;
        return use(media.glyphs->texture.name(), glyph_cell, 0);
    }
    return layer.effect->media == Effect::Media::none;
}

void LayerPainter::draw_effect(const Effect& effect, const RenderTarget& canvas) {
    const GlObject& program = programs_.drawing(effect);
    canvas.bind();
    use_blend(uniforms_.blend);
    glBindTextureUnit(2, coverage_.texture.name());
    if (effect.geometry != Geometry::quads) {
        shapes_.draw(program);
        return;
    }
    shapes_.use(program);
    glDrawArraysInstanced(GL_TRIANGLES, 0, 6 * uniforms_.element_count, shapes_.count());
}

void LayerPainter::draw_coverage(const PreparedLayer& layer) {
    const LayerUniforms whole_layer = uniforms_;
    if (uniforms_.shape == LayerShape::pin) keep_one_shape(layer, objects_.objects(), uniforms_);
    post_.fill({}, coverage_);
    coverage_.bind();
    use_blend(Blend::lighten);
    shapes_.draw(coverage_program_);
    uniforms_ = whole_layer;
}

void LayerPainter::draw_on_shapes(const PreparedLayer& layer, const RenderTarget& canvas) {
    const Effect& effect = *layer.effect;
    const bool fills_the_rest = uniforms_.inverse != 0 && effect.geometry == Geometry::fill;
    const bool is_text_on_output = effect.media == Effect::Media::text && uniforms_.shape == LayerShape::output;
    const bool is_one_shape =
        fills_the_rest || is_text_on_output || (stays_still(uniforms_.shape) && effect.geometry != Geometry::quads);
    if (is_one_shape) lead_with_strongest(objects_.objects(), uniforms_);
    if (layer.media.shader) gather_for_shader(*layer.media.shader);
    if (is_one_shape) keep_one_shape(layer, objects_.objects(), uniforms_);
    if (fills_the_rest) uniforms_.shape = LayerShape::output;
    if (shapes_.count() == 0) return;
    // Objects with playheads of their own have a texture each, and so are drawn one at a time.
    const bool is_apart =
        layer.media.video && layer.media.video->is_per_object() && uniforms_.shape != LayerShape::between;
    const int passes = is_apart ? std::exchange(uniforms_.selected_count, 1) : 1;
    for (int pass = 0; pass < passes; ++pass) {
        uniforms_.selected[0] = uniforms_.selected[pass];
        if (bind_media(layer, canvas)) draw_effect(effect, canvas);
    }
}

/// False if it has no state to draw.
bool LayerPainter::simulate(const PreparedLayer& layer) {
    if (shared_ != nullptr) {
        const std::optional<Duration> since_step = shared_->use(layer, frame_, objects_);
        uniforms_.since_step_s = static_cast<float>(to_seconds(since_step.value_or(0s)));
        return since_step.has_value();
    }
    Simulation* simulation = simulations_.for_layer(layer, frame_);
    if (simulation == nullptr) return false;
    const Effect& effect = *layer.effect;
    const Duration time = layer.playback->time;
    if (simulation->is_due(time)) {
        shapes_.draw_bodies(effect.far_field);
        simulation->advance(time, {effect, uniforms_.element_count, programs_, objects_.uploads()});
    }
    uniforms_.since_step_s = static_cast<float>(to_seconds(simulation->since_step(time)));
    simulation->use();
    return true;
}

void LayerPainter::draw_on_stage(const PreparedLayer& layer, const RenderTarget& canvas) {
    const Effect& effect = *layer.effect;
    if (!effect.is_simulated()) {
        shapes_.draw_bodies(effect.far_field);
    } else if (!simulate(layer)) {
        return;
    }
    const bool is_apart = detail_ < 1, is_inverse = uniforms_.inverse != 0;
    const Size part = reduced(canvas.size, detail_);
    if (is_apart) {
        if (!reduced_) reduced_.emplace(canvas.size, GL_RGBA16F);
        post_.fill({}, *reduced_);
        reduced_->bind();
        glViewport(0, 0, part.width, part.height);
        uniforms_.detail = static_cast<float>(detail_);
        // The shapes are left out afterwards, where their edges have every pixel.
        uniforms_.inverse = 0;
    } else {
        canvas.bind();
    }
    use_blend(uniforms_.blend, is_apart);
    const bool is_shared = shared_ != nullptr && effect.is_simulated();
    const int screen_vertices = is_shared ? 6 * view_cells * view_cells : 3;
    glBindTextureUnit(2, coverage_.texture.name());
    shapes_.use(programs_.drawing(effect, is_shared));
    glDrawArrays(GL_TRIANGLES, 0, effect.geometry == Geometry::screen ? screen_vertices : 6 * uniforms_.element_count);
    if (!is_apart) return;
    use_blend(uniforms_.blend);
    post_.enlarge(*reduced_, part, is_inverse, canvas);
}

void LayerPainter::draw(const PreparedLayer& layer, Duration elapsed, const RenderTarget& canvas) {
    Playback& playback = *layer.playback;
    if (playback.frame == 0) elapsed = cue_age_.value_or(elapsed);
    if (std::exchange(playback.frame, frame_) == frame_) elapsed = {};
    advance(playback, layer.cycle_hz, elapsed);
    shapes_.begin(layer, playback.fades, elapsed);
    if (layer.media.video)
        layer.media.video->follow(objects_.objects(), std::span(uniforms_.selected).first(uniforms_.selected_count));
    if (uniforms_.opacity == 0) return;

    if (uniforms_.inverse != 0) draw_coverage(layer);
    layer.effect->takes_stage() ? draw_on_stage(layer, canvas) : draw_on_shapes(layer, canvas);
}

}  // namespace followspot
