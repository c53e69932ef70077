#include "render/shape_painter.h"

#include <glad/gl.h>

#include <algorithm>

#include "render/selection.h"

namespace followspot {

void ShapePainter::begin(const PreparedLayer& layer, ObjectFades& fades, Duration elapsed) {
    uniforms = layer.uniforms;
    uniforms.cycle = layer.playback->cycle;
    uniforms.phase = static_cast<float>(layer.playback->phase);
    largest_size_ = select_objects(layer, objects_.objects(), fades, elapsed, uniforms);
}

int ShapePainter::count() const {
    if (uniforms.shape == LayerShape::between) return std::max(uniforms.selected_count - 1, 0);
    return uniforms.selected_count * uniforms.limb_count;
}

void ShapePainter::upload_uniforms() const {
    objects_.uploads().bind_uniforms(1, bytes_of(uniforms));
}

void ShapePainter::use(const GlObject& program) const {
    upload_uniforms();
    glBindVertexArray(vertex_array_.name());
    glUseProgram(program.name());
}

void ShapePainter::draw(const GlObject& program) {
    // Cells this small follow a wide lens to well under a pixel. The budget bounds the cost of a crowd.
    constexpr double cells_per_height = 16, max_cells = 24, cell_budget = 8192;
    const int shapes = count();
    if (shapes == 0) return;
    if (uniforms.shape == LayerShape::mask) objects_.use_masks();
    const double wanted =
        std::ceil(cells_per_height * largest_size_ * uniforms.scale * std::max(uniforms.stretch, 1.0F));
    const bool warped = objects_.is_warped() && !stays_still(uniforms.shape) && uniforms.shape != LayerShape::between;
    const int cells =
        warped ? std::max(1, static_cast<int>(std::min({max_cells, std::sqrt(cell_budget / shapes), wanted}))) : 1;
    const int element_count = std::exchange(uniforms.element_count, cells);
    use(program);
    uniforms.element_count = element_count;
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, cells * (2 * cells + 4), shapes);
}

/// A shape that stays still is no body, so masks take its place.
void ShapePainter::draw_bodies(bool everywhere) {
    if (!bodies_) bodies_.emplace(objects_.picture());
    const LayerShape shape = uniforms.shape;
    if (stays_still(shape)) uniforms.shape = LayerShape::mask;
    const GlObject& program = bodies_->begin();
    glEnable(GL_DEPTH_TEST);
    draw(program);
    glDisable(GL_DEPTH_TEST);
    uniforms.shape = shape;
    upload_uniforms();
    if (everywhere) bodies_->extend();
    bodies_->use();
}

}  // namespace followspot
