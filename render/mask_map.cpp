#include "render/mask_map.h"

#include <glad/gl.h>

#include <algorithm>

#include "render/prepared.h"

namespace followspot {
namespace {

GlObject make_map_program() {
    const Effect effect = read_declaration({.file = "mask_map.glsl", .glsl = glsl("mask_map.glsl")});
    const std::string common = text("#define IGNORES_FADE\n", layer_glsl(effect), glsl("shape.glsl"));
    return make_program({"#define VERTEX\n#define VARYING out\n", common, effect.glsl},
                        {"#define VARYING in\n", common, effect.glsl});
}

}  // namespace

MaskMap::MaskMap(Size size)
    : target_(size, GL_R8), table_(size), program_(make_map_program()), vertex_array_(make_vertex_array()) {}

Frame MaskMap::draw(const RenderInput& lit, TimePoint photon, std::span<const std::uint32_t> ids) {
    constexpr long most_labels = 255;
    glBindVertexArray(vertex_array_.name());
    table_.update(lit, photon, photon - last_photon_.value_or(photon));
    last_photon_ = photon;
    table_.use_masks();

    const std::span<const ScreenObject> objects = table_.objects();
    std::vector<std::uint32_t> entries;
    for (std::uint32_t index = 0; index < objects.size(); ++index) {
        const long label = std::ranges::find(ids, objects[index].id) - ids.begin() + 1;
        if (objects[index].tracked && label <= std::min(std::ssize(ids), most_labels))
            entries.push_back(index | static_cast<std::uint32_t>(label) << 16);
    }
    std::ranges::sort(entries, {}, [&](std::uint32_t entry) {
        const ScreenObject& object = objects[entry & 0xffff];
        const bool is_seen = !std::ranges::find(lit.world->tracks, object.id, &Track::id)->missed;
        return std::pair(is_seen, object.position.y + object.size.y / 2);
    });
    LayerUniforms uniforms = prepare_layer({.shape = "mask"}, {}, {}).uniforms;
    uniforms.element_count = 1;
    std::ranges::copy(entries, uniforms.selected.begin());
    table_.uploads().bind_uniforms(1, bytes_of(uniforms));

    constexpr std::array<float, 4> zero{};
    glClearNamedFramebufferfv(target_.framebuffer.name(), GL_COLOR, 0, zero.data());
    target_.bind();
    glDisable(GL_BLEND);
    glUseProgram(program_.name());
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 6, static_cast<GLsizei>(entries.size()));
    return read_picture(target_, 1);
}

}  // namespace followspot
