#include "render/post_processor.h"

#include <glad/gl.h>

#include "core/error.h"

namespace followspot {
namespace {

GlObject fullscreen_program(std::string_view fragment) {
    return make_program({glsl("screen.vert")}, {glsl(fragment)});
}

constexpr Size work_group{32, 8};

GlObject pixel_program(std::string_view file, std::string_view definitions = "") {
    return make_compute_program({text("#define COMPUTE\nlayout(local_size_x = ", work_group.width,
                                      ", local_size_y = ", work_group.height, ") in;\n"),
                                 definitions, glsl(file)});
}

GlObject master_program(bool uses_compute, std::string_view definitions) {
    return uses_compute ? pixel_program("master.glsl", definitions)
                        : make_program({glsl("screen.vert")}, {definitions, glsl("master.glsl")});
}

void write_every_pixel(const RenderTarget& target) {
    glBindImageTexture(0, target.texture.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, target.format);
    dispatch_groups(target.size, work_group,
                    GL_FRAMEBUFFER_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                        GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
}

void begin_pass(const GlObject& program, const RenderTarget& target) {
    target.bind();
    glUseProgram(program.name());
    glDisable(GL_BLEND);
}

void blend(GLenum source, GLenum destination) {
    glEnable(GL_BLEND);
    glBlendEquation(GL_FUNC_ADD);
    glBlendFuncSeparate(source, destination, GL_ZERO, GL_ONE);
}

void set_size_uniform(Size size) {
    glUniform2f(0, static_cast<float>(size.width), static_cast<float>(size.height));
}

void draw_fullscreen() {
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace

PostProcessor::PostProcessor(bool uses_compute)
    : uses_compute_(uses_compute),
      fill_(uses_compute ? pixel_program("fill.comp") : GlObject()),
      master_(master_program(uses_compute, "")),
      blended_master_(master_program(uses_compute, "#define BLENDED\n")),
      copy_(fullscreen_program("copy.frag")),
      enlarge_(fullscreen_program("enlarge.frag")),
      test_card_(fullscreen_program("test_card.frag")),
      keep_out_(make_program({glsl("keep_out.vert")}, {"out vec4 colour; void main() { colour = vec4(0, 0, 0, 1); }"})),
      load_(fullscreen_program("load.frag")) {}

void PostProcessor::rebind_shaders(const RenderTarget& target) const {
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 0, 0);
    // With the second, no frame can end with the first.
    for (const GlObject* program : {&test_card_, &load_}) {
        begin_pass(*program, target);
        draw_fullscreen();
    }
    glDisable(GL_SCISSOR_TEST);
}

void PostProcessor::encode(const RenderTarget& canvas, const Master& master, const RenderTarget& target,
                           bool blended) const {
    const double dimmer = blended ? std::pow(master.dimmer, master.dimmer_gamma) : master.dimmer;
    begin_pass(blended ? blended_master_ : master_, target);
    glBindTextureUnit(0, canvas.texture.name());
    glUniform3f(0, static_cast<float>(std::pow(master.search_light, 2.2)), static_cast<float>(dimmer),
                static_cast<float>(1 / master.gamma));
    uses_compute_ ? write_every_pixel(target) : draw_fullscreen();
}

void PostProcessor::fill(const std::array<float, 4>& colour, const RenderTarget& target) const {
    if (!uses_compute_) {
        glClearNamedFramebufferfv(target.framebuffer.name(), GL_COLOR, 0, colour.data());
        return;
    }
    glUseProgram(fill_.name());
    glUniform4fv(0, 1, colour.data());
    write_every_pixel(target);
}

void PostProcessor::mix(const RenderTarget& canvas, double weight, const RenderTarget& target) const {
    begin_pass(copy_, target);
    blend(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glBindTextureUnit(0, canvas.texture.name());
    glUniform2i(0, 0, 1);
    glUniform1f(1, static_cast<float>(weight));
    draw_fullscreen();
}

void PostProcessor::enlarge(const RenderTarget& source, Size part, bool inverse, const RenderTarget& target) const {
    target.bind();
    glUseProgram(enlarge_.name());
    glBindTextureUnit(0, source.texture.name());
    set_size_uniform(part);
    glUniform1i(1, inverse ? 1 : 0);
    draw_fullscreen();
}

void PostProcessor::test_card(const RenderTarget& target, const Box& area) const {
    const Size picture = picture_size(target.size, area);
    begin_pass(test_card_, target);
    set_size_uniform(picture);
    glUniform2f(1, std::round(area.x0 * picture.width), std::round((1 - area.y1) * picture.height));
    draw_fullscreen();
}

void PostProcessor::overlay(const ImageTexture& image, const RenderTarget& target) const {
    begin_pass(copy_, target);
    blend(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glViewport(0, target.size.height - image.size.height, image.size.width, image.size.height);
    glBindTextureUnit(0, image.texture.name());
    glUniform2i(0, target.size.height - 1, -1);
    glUniform1f(1, 1);
    draw_fullscreen();
}

void PostProcessor::keep_out(const KeepOut& areas, const RenderTarget& target) const {
    begin_pass(keep_out_, target);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, areas.rectangles.name());
    set_size_uniform(target.size);
    glDrawArrays(GL_TRIANGLES, 0, 6 * areas.count);
}

void PostProcessor::load(float rounds, double detail, const RenderTarget& target) const {
    const Size part = reduced(target.size, detail);
    begin_pass(load_, target);
    glViewport(0, 0, part.width, part.height);
    blend(GL_ONE, GL_ONE_MINUS_SRC_COLOR);
    glUniform1f(0, rounds);
    draw_fullscreen();
}

}  // namespace followspot
