#include "render/post_processor.h"

#include <glad/gl.h>

namespace followspot {
namespace {

GlObject whole_picture_program(std::string_view fragment) {
    return make_program({glsl("screen.vert")}, {glsl(fragment)});
}

void start(const GlObject& program, const RenderTarget& into) {
    into.bind();
    glUseProgram(program.name());
    glDisable(GL_BLEND);
}

void blend(GLenum source, GLenum destination) {
    glEnable(GL_BLEND);
    glBlendEquation(GL_FUNC_ADD);
    glBlendFuncSeparate(source, destination, GL_ZERO, GL_ONE);
}

void give_size(Size size) {
    glUniform2f(0, static_cast<float>(size.width), static_cast<float>(size.height));
}

void cover_picture() {
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace

PostProcessor::PostProcessor()
    : master_(whole_picture_program("master.frag")),
      copy_(whole_picture_program("copy.frag")),
      test_card_(whole_picture_program("test_card.frag")),
      keep_out_(make_program({glsl("keep_out.vert")}, {"out vec4 colour; void main() { colour = vec4(0, 0, 0, 1); }"})),
      load_(whole_picture_program("load.frag")) {}

void PostProcessor::encode(const RenderTarget& canvas, const Master& master, const RenderTarget& into) const {
    start(master_, into);
    glBindTextureUnit(0, canvas.texture.name());
    glUniform3f(0, static_cast<float>(std::pow(master.search_light, 2.2)), static_cast<float>(master.dimmer),
                static_cast<float>(1 / master.gamma));
    cover_picture();
}

void PostProcessor::mix(const RenderTarget& canvas, double share, const RenderTarget& into) const {
    start(copy_, into);
    blend(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glBindTextureUnit(0, canvas.texture.name());
    glUniform2i(0, 0, 1);
    glUniform1f(1, static_cast<float>(share));
    cover_picture();
}

void PostProcessor::test_card(const RenderTarget& into) const {
    start(test_card_, into);
    give_size(into.size);
    cover_picture();
}

void PostProcessor::overlay(const Picture& picture, const RenderTarget& into) const {
    start(copy_, into);
    blend(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glViewport(0, into.size.height - picture.size.height, picture.size.width, picture.size.height);
    glBindTextureUnit(0, picture.texture.name());
    glUniform2i(0, into.size.height - 1, -1);
    glUniform1f(1, 1);
    cover_picture();
}

void PostProcessor::keep_out(const KeepOut& areas, const RenderTarget& into) const {
    start(keep_out_, into);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, areas.rectangles.name());
    give_size(into.size);
    glDrawArrays(GL_TRIANGLES, 0, 6 * areas.count);
}

void PostProcessor::load(float rounds, const RenderTarget& into) const {
    start(load_, into);
    blend(GL_ONE, GL_ONE_MINUS_SRC_COLOR);
    glUniform1f(0, rounds);
    cover_picture();
}

}  // namespace followspot
