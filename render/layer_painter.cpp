#include "render/layer_painter.h"

#include <glad/gl.h>

#include <algorithm>

namespace followspot {
namespace {

using Geometry = Effect::Geometry;

constexpr double full_presence = 0xffff;

GlObject effect_program(const Effect& effect) {
    const std::string common =
        text(layer_glsl(effect), effect.geometry != Geometry::quads ? glsl("shape.glsl") : "", "#line 1\n");
    return about(std::string(effect.file), [&] {
        return make_program({"#define VERTEX\n#define VARYING out\n", common, effect.glsl},
                            {"#define VARYING in\n", common, effect.glsl});
    });
}

GlObject cover_program() {
    return effect_program(read_declaration({.file = "cover.glsl", .glsl = glsl("cover.glsl")}));
}

/// For light that is already multiplied by its alpha. The canvas stays opaque.
void use_blend(Blend blend) {
    const GLenum kept = blend == Blend::screen ? GL_ONE_MINUS_SRC_COLOR
                        : blend == Blend::add  ? GL_ONE
                                               : GL_ONE_MINUS_SRC_ALPHA;
    glEnable(GL_BLEND);
    glBlendEquationSeparate(blend == Blend::lighten ? GL_MAX : GL_FUNC_ADD, GL_FUNC_ADD);
    glBlendFuncSeparate(blend == Blend::multiply ? GL_DST_COLOR : GL_ONE, kept, GL_ZERO, GL_ONE);
}

void advance(Playback& playback, double cycles_per_s, Duration elapsed) {
    playback.time += elapsed;
    double whole = 0;
    playback.phase = std::modf(playback.phase + cycles_per_s * to_seconds(elapsed), &whole);
    playback.cycle += static_cast<std::uint32_t>(static_cast<std::uint64_t>(whole));
}

}  // namespace

LayerPainter::LayerPainter(Size size, ObjectTable& table, const PostProcessor& post, HangGuard& guard)
    : objects_(table), post_(post), guard_(guard), cover_program_(cover_program()), cover_(size, GL_R8), below_(size) {
    for (const Effect& effect : effects()) {
        if (!programs_.contains(effect.file)) programs_.emplace(effect.file, effect_program(effect));
    }
    shader_objects_.reserve(max_objects);
}

void LayerPainter::rehearse(const RenderTarget& canvas) {
    const GlObject no_letters = make_buffer(2 * sizeof(float) * max_letters);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, no_letters.name());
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

void LayerPainter::choose(const PreparedLayer& layer, Duration elapsed) {
    chosen_ = 0;
    largest_ = 0;
    const std::span<const ScreenObject> objects = objects_.objects();
    for (std::uint32_t place = 0; place < objects.size(); ++place) {
        const ScreenObject& object = objects[place];
        if (object.serial == 0) continue;
        // An object that crosses into a zone, or out of a range of sizes, fades as one that is found or lost does.
        Playback::Pick& pick = layer.playback->picks[place];
        const double change =
            std::exchange(pick.serial, object.serial) == object.serial ? ratio(elapsed, fade_time) : 1;
        pick.presence = std::clamp(pick.presence + (layer.selection.takes(object) ? change : -change), 0.0, 1.0);
        if (pick.presence == 0 || (object.opacity == 0 && !layer.effect->outlives_object)) continue;
        style_.chosen[chosen_++] = place | static_cast<std::uint32_t>(pick.presence * full_presence) << 16;
        largest_ = std::max(largest_, object.height_share);
    }
}

/// Leaves one shape, the whole output, with the colours of the object that is most present.
void LayerPainter::fill_output(const PreparedLayer& layer) {
    std::uint32_t strongest = 0;
    for (const std::uint32_t entry : std::span(style_.chosen).first(chosen_)) {
        const std::uint32_t place = entry & 0xffff;
        const auto presence =
            static_cast<std::uint32_t>(static_cast<float>(entry >> 16) * objects_.objects()[place].opacity);
        if (presence > strongest >> 16) strongest = place | presence << 16;
    }
    if (layer.selection.takes_all() || style_.inverse != 0) strongest |= 0xffff0000;
    style_.shape = LayerShape::output;
    style_.limb_count = 1;
    style_.chosen[0] = strongest;
    chosen_ = strongest != 0 ? 1 : 0;
}

ShaderPicture LayerPainter::run_shader(const PreparedLayer& layer, const RenderTarget& canvas) {
    shader_objects_.clear();
    for (const std::uint32_t entry : std::span(style_.chosen).first(objects_.objects().empty() ? 0 : chosen_)) {
        const ScreenObject& object = objects_.objects()[entry & 0xffff];
        shader_objects_.push_back({object.position, object.velocity, object.size,
                                   to_seconds(object.age % shader_time_period), static_cast<int>(object.id)});
    }
    ShaderImage input;
    if (layer.media.filters_layers_below) {
        post_.encode(canvas, {}, below_);
        input = {below_.texture.name(), below_.size, false};
    }
    guard_.frame_draws(layer.media.shader_key);
    return layer.media.shader->draw(shader_canvas_, {layer.playback->time, shader_objects_, input});
}

/// False if the layer needs some and has none.
bool LayerPainter::bind_media(const PreparedLayer& layer, const RenderTarget& canvas) {
    const Media& media = layer.media;
    const auto use = [&](unsigned texture, Size size, int flags) {
        glBindTextureUnit(0, texture);
        style_.tile_px = {static_cast<float>(size.width), static_cast<float>(size.height)};
        style_.picture_flags = flags;
        return texture != 0;
    };
    if (media.still) return use(media.still->texture.name(), media.still->size, picture_premultiplied);
    if (media.video) {
        const Picture& frame = media.video->frames.read();
        return use(frame.texture.name(), frame.size, 0);
    }
    if (media.shader) {
        const ShaderPicture picture = run_shader(layer, canvas);
        style_.tile_columns = picture.columns;
        return use(picture.texture, picture.columns > 1 ? picture.tile : picture.size,
                   picture_bottom_first | (media.filters_layers_below ? picture_in_place : 0));
    }
    if (media.lettering) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, media.lettering->lines.name());
        style_.pieces = media.lettering->line_length;
        return use(media.lettering->letters.name(), letter_cell, 0);
    }
    return layer.effect->media == Effect::Media::none;
}

void LayerPainter::send_style() const {
    glNamedBufferSubData(style_buffer_.name(), 0, sizeof style_, &style_);
    glBindBufferBase(GL_UNIFORM_BUFFER, 1, style_buffer_.name());
}

void LayerPainter::draw_shapes(const GlObject& program) {
    // Cells this small follow a wide lens to well under a pixel. A crowd shares a budget of them.
    constexpr double cells_per_height = 16, most_cells = 24, all_cells = 8192;
    if (chosen_ == 0) return;
    const int shapes = chosen_ * style_.limb_count;
    const double wanted = std::ceil(cells_per_height * largest_ * style_.scale);
    const bool bent = objects_.is_warped() && style_.shape != LayerShape::output;
    const int cells =
        bent ? std::max(1, static_cast<int>(std::min({most_cells, std::sqrt(all_cells / shapes), wanted}))) : 1;
    const int pieces = std::exchange(style_.pieces, cells);
    send_style();
    style_.pieces = pieces;
    glUseProgram(program.name());
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, cells * (2 * cells + 4), shapes);
}

void LayerPainter::draw_effect(const Effect& effect, const RenderTarget& canvas) {
    const GlObject& program = programs_.at(effect.file);
    canvas.bind();
    use_blend(style_.blend);
    glBindVertexArray(vertex_array_.name());
    glBindTextureUnit(2, cover_.texture.name());
    if (style_.shape == LayerShape::mask) objects_.use_masks();
    if (effect.geometry != Geometry::quads) {
        draw_shapes(program);
        return;
    }
    send_style();
    glUseProgram(program.name());
    glDrawArraysInstanced(GL_TRIANGLES, 0, 6 * style_.pieces, chosen_ * style_.limb_count);
}

void LayerPainter::draw(const PreparedLayer& layer, Duration elapsed, const RenderTarget& canvas) {
    advance(*layer.playback, layer.cycles_per_s, elapsed);
    style_ = layer.style;
    style_.cycle = layer.playback->cycle;
    style_.phase = static_cast<float>(layer.playback->phase);
    choose(layer, elapsed);
    if (style_.opacity == 0) return;

    if (style_.inverse != 0) {
        if (style_.shape == LayerShape::mask) objects_.use_masks();
        constexpr std::array<float, 4> nothing{};
        glClearNamedFramebufferfv(cover_.framebuffer.name(), GL_COLOR, 0, nothing.data());
        cover_.bind();
        use_blend(Blend::lighten);
        glBindVertexArray(vertex_array_.name());
        draw_shapes(cover_program_);
    }
    const Effect& effect = *layer.effect;
    const bool can_span_output = effect.geometry != Geometry::quads || effect.media == Effect::Media::text;
    if ((style_.shape == LayerShape::output && can_span_output) ||
        (style_.inverse != 0 && effect.geometry == Geometry::fill))
        fill_output(layer);
    if (chosen_ > 0 && bind_media(layer, canvas)) draw_effect(effect, canvas);
}

}  // namespace followspot
