#include "render/effect_programs.h"

#include <glad/gl.h>

#include <algorithm>

#include "core/error.h"
#include "render/glsl.h"

namespace followspot {
namespace {

/// As in stage.glsl.
constexpr Size work_group{8, 8};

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

GlObject make_effect_program(const Effect& effect, bool from_common_view) {
    const std::string prelude =
        (from_common_view ? text("#define COMMON_VIEW\n#define VIEW_CELLS ", view_cells, "\n") : "") +
        prelude_of(effect);
    return about(std::string(effect.file), [&] {
        return make_program({"#define VERTEX\n#define VARYING out\n", prelude, effect.glsl},
                            {"#define VARYING in\n", prelude, effect.glsl});
    });
}

void dispatch_over(Size grid) {
    dispatch_groups(grid, work_group,
                    GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
}

const GlObject& EffectPrograms::drawing(const Effect& effect, bool from_common_view) {
    GlObject& program = drawing_[place_of(effect)][from_common_view ? 1 : 0];
    if (program.name() == 0) program = make_effect_program(effect, from_common_view);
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
