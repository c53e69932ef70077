#include "render/body_field.h"

#include <glad/gl.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "render/effect_programs.h"
#include "render/glsl.h"
#include "render/shader/shader_file.h"
#include "show/effect.h"

namespace followspot {
namespace {

constexpr int field_rows = 270, seed_rows = 108;

/// As in extend_bodies.comp.
enum Pass : GLint { find_seeds, flood, fill, list_joints };

Effect declared_field() {
    return read_declaration({.file = "bodies.glsl", .glsl = glsl("bodies.glsl")});
}

void dispatch(Pass pass, int jump, const GlObject& target, GLenum format, Size size) {
    glUniform2i(0, pass, jump);
    glBindImageTexture(0, target.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, format);
    dispatch_over(size);
}

}  // namespace

Size grid_size(Size output, int rows) {
    const double cells = rows * rows * 16.0 / 9;
    const double share = std::min(1.0, std::sqrt(cells / output.width / output.height));
    const auto side = [&](int pixels) { return std::max(1, static_cast<int>(std::lround(pixels * share))); };
    return {side(output.width), side(output.height)};
}

BodyField::BodyField(Size output)
    : near_(grid_size(output, field_rows), GL_RGBA16F),
      near_tints_(make_texture(near_.size, GL_RGBA16F)),
      depths_(make_texture(near_.size, GL_DEPTH_COMPONENT32F)),
      whole_(make_texture(near_.size, GL_RGBA16F)),
      whole_tints_(make_texture(near_.size, GL_RGBA16F)),
      joints_(make_texture({max_keypoints, max_objects}, GL_RGBA32F)),
      seed_size_(grid_size(output, seed_rows)),
      seeds_{make_texture(seed_size_, GL_RG32F), make_texture(seed_size_, GL_RG32F)},
      draw_program_(make_effect_program(declared_field())),
      extend_program_(make_compute_program(
          {"#define COMPUTE\n", layer_glsl(declared_field()), glsl("stage.glsl"), glsl("extend_bodies.comp")})) {
    constexpr std::array<GLenum, 2> attachments{GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    glNamedFramebufferTexture(near_.framebuffer.name(), GL_COLOR_ATTACHMENT1, near_tints_.name(), 0);
    glNamedFramebufferTexture(near_.framebuffer.name(), GL_DEPTH_ATTACHMENT, depths_.name(), 0);
    glNamedFramebufferDrawBuffers(near_.framebuffer.name(), attachments.size(), attachments.data());
}

const GlObject& BodyField::begin() {
    constexpr std::array<float, 4> nobody{body_reach}, no_tint{};
    constexpr float farthest = 1;
    near_.bind();
    glClearBufferfv(GL_COLOR, 0, nobody.data());
    glClearBufferfv(GL_COLOR, 1, no_tint.data());
    glClearBufferfv(GL_DEPTH, 0, &farthest);
    glDisable(GL_BLEND);
    is_extended_ = false;
    return draw_program_;
}

/// Jump flooding on a coarse grid finds the nearest point of an outline for every place.
void BodyField::extend() {
    use();
    glUseProgram(extend_program_.name());
    std::size_t newest = 0;
    dispatch(find_seeds, 0, seeds_[newest], GL_RG32F, seed_size_);
    const auto longer_side = static_cast<unsigned>(std::max(seed_size_.width, seed_size_.height));
    for (auto jump = static_cast<int>(std::bit_floor(longer_side)); jump > 0; jump /= 2) {
        glBindTextureUnit(0, seeds_[newest].name());
        newest = 1 - newest;
        dispatch(flood, jump, seeds_[newest], GL_RG32F, seed_size_);
    }
    glBindTextureUnit(0, seeds_[newest].name());
    glBindImageTexture(1, whole_tints_.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA16F);
    dispatch(fill, 0, whole_, GL_RGBA16F, near_.size);
    dispatch(list_joints, 0, joints_, GL_RGBA32F, {max_keypoints, max_objects});
    is_extended_ = true;
}

void BodyField::use() const {
    const std::array textures{(is_extended_ ? whole_ : near_.texture).name(),
                              (is_extended_ ? whole_tints_ : near_tints_).name(), joints_.name()};
    glBindTextures(first_body_unit, textures.size(), textures.data());
}

}  // namespace followspot
