#include "render/effect_programs.h"

#include <glad/gl.h>

#include <algorithm>

#include "core/error.h"
#include "render/glsl.h"

namespace followspot {
namespace {

/// As in stage.glsl.
constexpr int group_side = 8;

std::string prelude_of(const Effect& effect) {
    const std::string_view functions = effect.takes_stage()                         ? glsl("stage.glsl")
                                       : effect.geometry == Effect::Geometry::quads ? ""
                                                                                    : glsl("shape.glsl");
    return text(layer_glsl(effect), functions, "#line 1\n");
}

/// Effects that have the same file share their programs.
std::size_t place_of(const Effect& effect) {
    return std::ranges::find(effects(), effect.file, &Effect::file) - effects().begin();
}

}  // namespace

GlObject make_effect_program(const Effect& effect) {
    const std::string prelude = prelude_of(effect);
    return about(std::string(effect.file), [&] {
        return make_program({"#define VERTEX\n#define VARYING out\n", prelude, effect.glsl},
                            {"#define VARYING in\n", prelude, effect.glsl});
    });
}

void dispatch_over(Size grid) {
    glDispatchCompute((grid.width + group_side - 1) / group_side, (grid.height + group_side - 1) / group_side, 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
}

const GlObject& EffectPrograms::drawing(const Effect& effect) {
    GlObject& program = drawing_[place_of(effect)];
    if (program.name() == 0) program = make_effect_program(effect);
    return program;
}

const GlObject& EffectPrograms::stepping(const Effect& effect, int part) {
    GlObject& program = stepping_[place_of(effect)][part];
    if (program.name() != 0) return program;
    program = about(std::string(effect.file), [&] {
        return make_compute_program({text("#define COMPUTE\n#define STATE_PART ", part, "\n"), prelude_of(effect),
                                     effect.glsl, glsl("simulate.comp")});
    });
    return program;
}

}  // namespace followspot
