#include "render/warp/pattern_painter.h"

#include <glad/gl.h>

#include "core/error.h"

namespace followspot {
namespace {

constexpr std::string_view vertex =
#include "shaders/screen.vert.inc"
    ;
constexpr std::string_view fragment =
#include "shaders/pattern.frag.inc"
    ;

}  // namespace

PatternPainter::PatternPainter()
    : program_(make_program({vertex}, {text("#define MAX_MARKS ", Pattern::max_marks, "\n"), fragment})) {}

void PatternPainter::draw(const Pattern& pattern, Size size) const {
    glViewport(0, 0, size.width, size.height);
    glDisable(GL_BLEND);
    glUseProgram(program_.name());
    glUniform4i(0, static_cast<int>(pattern.kind), pattern.bit, pattern.inverse ? 1 : 0, pattern.white());
    glUniform3i(1, pattern.mark_count, pattern.highlighted, mark_radius(size));
    glUniform2i(2, size.width, size.height);
    glUniform2iv(3, Pattern::max_marks, pattern.marks[0].data());
    glBindVertexArray(vertex_array_.name());
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace followspot
