#include "render/layer_painter.h"

#include <glad/gl.h>

#include <algorithm>

namespace followspot {
namespace {

using Geometry = Effect::Geometry;

constexpr double full_level = 0xffff;
/// A name goes when its track may be on somebody else, where a look must not linger.
constexpr Duration lost_name_fade = 60ms;

GlObject make_effect_program(const Effect& effect) {
    const std::string common =
        text(layer_glsl(effect), effect.geometry != Geometry::quads ? glsl("shape.glsl") : "", "#line 1\n");
    return about(std::string(effect.file), [&] {
        return make_program({"#define VERTEX\n#define VARYING out\n", common, effect.glsl},
                            {"#define VARYING in\n", common, effect.glsl});
    });
}

GlObject make_coverage_program() {
    return make_effect_program(read_declaration({.file = "coverage.glsl", .glsl = glsl("coverage.glsl")}));
}

/// For premultiplied alpha. The canvas stays opaque.
void use_blend(Blend blend) {
    const GLenum destination = blend == Blend::screen ? GL_ONE_MINUS_SRC_COLOR
                               : blend == Blend::add  ? GL_ONE
                                                      : GL_ONE_MINUS_SRC_ALPHA;
    glEnable(GL_BLEND);
    glBlendEquationSeparate(blend == Blend::lighten ? GL_MAX : GL_FUNC_ADD, GL_FUNC_ADD);
    glBlendFuncSeparate(blend == Blend::multiply ? GL_DST_COLOR : GL_ONE, destination, GL_ZERO, GL_ONE);
}

void advance(Playback& playback, double cycle_hz, Duration elapsed) {
    playback.time += elapsed;
    double whole = 0;
    playback.phase = std::modf(playback.phase + cycle_hz * to_seconds(elapsed), &whole);
    playback.cycle += static_cast<std::uint32_t>(static_cast<std::uint64_t>(whole));
}

}  // namespace

LayerPainter::LayerPainter(Size size, ObjectTable& table, const PostProcessor& post, HangGuard& guard)
    : objects_(table),
      post_(post),
      guard_(guard),
      coverage_program_(make_coverage_program()),
      coverage_(size, GL_R8),
      layers_below_(size) {
    for (const Effect& effect : effects()) {
        if (!programs_.contains(effect.file)) programs_.emplace(effect.file, make_effect_program(effect));
    }
    shader_objects_.reserve(max_objects);
}

void LayerPainter::warm_up(const RenderTarget& canvas) {
    const GlObject empty_glyph_table = make_buffer(2 * sizeof(float) * max_glyphs);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, empty_glyph_table.name());
    objects_.use_masks();
    for (const Effect& effect : effects()) {
        PreparedLayer layer = prepare_layer({.inverse = true, .content = std::string(effect.name)}, {}, {});
        layer.playback = std::make_shared<Playback>();
        draw(layer, {}, canvas);
        draw_effect(effect, canvas);
    }
}

void LayerPainter::draw(const PreparedLook& look, Duration elapsed, const RenderTarget& canvas) {
    glClearNamedFramebufferfv(canvas.framebuffer.name(), GL_COLOR, 0, look.background.data());
    for (const PreparedLayer& layer : look.layers) draw(layer, elapsed, canvas);
}

void LayerPainter::select_objects(const PreparedLayer& layer, Duration elapsed) {
    selected_count_ = 0;
    largest_size_ = 0;
    const std::span<const ScreenObject> objects = objects_.objects();
    for (std::uint32_t index = 0; index < objects.size(); ++index) {
        const ScreenObject& object = objects[index];
        if (object.serial == 0) continue;
        // An object that enters or leaves the filter fades, as it does when it is found or lost.
        Playback::ObjectFade& fade = layer.playback->fades[index];
        const Duration length = layer.filter.matches_name(object) ? fade_time : lost_name_fade;
        const double change = std::exchange(fade.serial, object.serial) == object.serial ? ratio(elapsed, length) : 1;
        fade.level = std::clamp(fade.level + (layer.filter.matches(object) ? change : -change), 0.0, 1.0);
        if (fade.level == 0 || (object.opacity == 0 && !layer.effect->outlives_object)) continue;
        uniforms_.selected[selected_count_++] = index | static_cast<std::uint32_t>(fade.level * full_level) << 16;
        largest_size_ = std::max(largest_size_, object.height_share);
    }
}

/// Replaces the selection with one shape, the whole output, which takes its tint from the most visible object.
void LayerPainter::fill_output(const PreparedLayer& layer) {
    std::uint32_t strongest = 0;
    for (const std::uint32_t entry : std::span(uniforms_.selected).first(selected_count_)) {
        const std::uint32_t index = entry & 0xffff;
        const auto level =
            static_cast<std::uint32_t>(static_cast<float>(entry >> 16) * objects_.objects()[index].opacity);
        if (level > strongest >> 16) strongest = index | level << 16;
    }
    if (layer.filter.matches_all() || uniforms_.inverse != 0) strongest |= 0xffff0000;
    uniforms_.shape = LayerShape::output;
    uniforms_.limb_count = 1;
    uniforms_.selected[0] = strongest;
    selected_count_ = strongest != 0 ? 1 : 0;
}

ShaderOutput LayerPainter::run_shader(const PreparedLayer& layer, const RenderTarget& canvas) {
    shader_objects_.clear();
    for (const std::uint32_t entry :
         std::span(uniforms_.selected).first(objects_.objects().empty() ? 0 : selected_count_)) {
        const ScreenObject& object = objects_.objects()[entry & 0xffff];
        shader_objects_.push_back({object.position, object.velocity, object.size,
                                   to_seconds(object.age % shader_time_period), static_cast<int>(object.id)});
    }
    ShaderImage input;
    if (layer.media.filters_layers_below) {
        post_.encode(canvas, {}, layers_below_);
        input = {layers_below_.texture.name(), layers_below_.size, false};
    }
    guard_.frame_draws(layer.media.shader_key);
    return layer.media.shader->draw(shader_canvas_, {layer.playback->time, shader_objects_, input});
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
        const ImageTexture& frame = media.video->frames.read();
        return use(frame.texture.name(), frame.size, 0);
    }
    if (media.shader) {
        const ShaderOutput output = run_shader(layer, canvas);
        uniforms_.tile_columns = output.columns;
        return use(output.texture, output.columns > 1 ? output.tile : output.size,
                   image_bottom_up | (media.filters_layers_below ? image_screen_space : 0));
    }
    if (media.glyphs) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, media.glyphs->table.name());
        uniforms_.element_count = media.glyphs->line_length;
        return use(media.glyphs->texture.name(), glyph_cell, 0);
    }
    return layer.effect->media == Effect::Media::none;
}

void LayerPainter::upload_uniforms() const {
    glNamedBufferSubData(uniform_buffer_.name(), 0, sizeof uniforms_, &uniforms_);
    glBindBufferBase(GL_UNIFORM_BUFFER, 1, uniform_buffer_.name());
}

void LayerPainter::draw_shapes(const GlObject& program) {
    // Cells this small follow a wide lens to well under a pixel. The budget bounds the cost of a crowd.
    constexpr double cells_per_height = 16, max_cells = 24, cell_budget = 8192;
    if (selected_count_ == 0) return;
    const int shapes = selected_count_ * uniforms_.limb_count;
    const double wanted = std::ceil(cells_per_height * largest_size_ * uniforms_.scale);
    const bool warped = objects_.is_warped() && uniforms_.shape != LayerShape::output;
    const int cells =
        warped ? std::max(1, static_cast<int>(std::min({max_cells, std::sqrt(cell_budget / shapes), wanted}))) : 1;
    const int element_count = std::exchange(uniforms_.element_count, cells);
    upload_uniforms();
    uniforms_.element_count = element_count;
    glUseProgram(program.name());
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, cells * (2 * cells + 4), shapes);
}

void LayerPainter::draw_effect(const Effect& effect, const RenderTarget& canvas) {
    const GlObject& program = programs_.at(effect.file);
    canvas.bind();
    use_blend(uniforms_.blend);
    glBindVertexArray(vertex_array_.name());
    glBindTextureUnit(2, coverage_.texture.name());
    if (uniforms_.shape == LayerShape::mask) objects_.use_masks();
    if (effect.geometry != Geometry::quads) {
        draw_shapes(program);
        return;
    }
    upload_uniforms();
    glUseProgram(program.name());
    glDrawArraysInstanced(GL_TRIANGLES, 0, 6 * uniforms_.element_count, selected_count_ * uniforms_.limb_count);
}

void LayerPainter::draw(const PreparedLayer& layer, Duration elapsed, const RenderTarget& canvas) {
    advance(*layer.playback, layer.cycle_hz, elapsed);
    uniforms_ = layer.uniforms;
    uniforms_.cycle = layer.playback->cycle;
    uniforms_.phase = static_cast<float>(layer.playback->phase);
    select_objects(layer, elapsed);
    if (uniforms_.opacity == 0) return;

    if (uniforms_.inverse != 0) {
        if (uniforms_.shape == LayerShape::mask) objects_.use_masks();
        constexpr std::array<float, 4> zero{};
        glClearNamedFramebufferfv(coverage_.framebuffer.name(), GL_COLOR, 0, zero.data());
        coverage_.bind();
        use_blend(Blend::lighten);
        glBindVertexArray(vertex_array_.name());
        draw_shapes(coverage_program_);
    }
    const Effect& effect = *layer.effect;
    const bool can_span_output = effect.geometry != Geometry::quads || effect.media == Effect::Media::text;
    if ((uniforms_.shape == LayerShape::output && can_span_output) ||
        (uniforms_.inverse != 0 && effect.geometry == Geometry::fill))
        fill_output(layer);
    if (selected_count_ > 0 && bind_media(layer, canvas)) draw_effect(effect, canvas);
}

}  // namespace followspot
