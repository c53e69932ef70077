#include "render/painter.h"

#include <glad/gl.h>

#include <algorithm>

#include "core/error.h"

namespace followspot {
namespace {

constexpr std::string_view slot_layout =
#include "shaders/slot.glsl.inc"
    ;
constexpr std::string_view light_layout =
#include "shaders/light.glsl.inc"
    ;
constexpr std::string_view light_vertex =
#include "shaders/light.vert.inc"
    ;
constexpr std::string_view light_fragment =
#include "shaders/light.frag.inc"
    ;
constexpr std::string_view screen_vertex =
#include "shaders/screen.vert.inc"
    ;
constexpr std::string_view load_fragment =
#include "shaders/load.frag.inc"
    ;

/// As in light.glsl.
struct alignas(16) Light {
    Box box;
    std::array<float, 6> to_output;
    std::int32_t detection;
    float opacity;
    std::array<float, 3> colour;
    alignas(8) decltype(Track::keypoint_shifts) keypoint_shifts;
};

/// Pale, like theatre gels, and as far as can be from the identities just before.
std::array<float, 3> colour_of(std::uint32_t id) {
    constexpr std::array<std::array<float, 3>, 6> gels{
        {{1, 0.93F, 0.8F}, {1, 0.62F, 0.2F}, {0.3F, 0.8F, 1}, {1, 0.4F, 0.7F}, {0.55F, 1, 0.5F}, {0.72F, 0.55F, 1}}};
    return gels[id % gels.size()];
}

}  // namespace

std::string Painter::shader_preamble() {
    constexpr double pool_reach = 1.7;  // In box sizes: the pool is still bright at the box's edges.
    return text("#define MAX_DETECTIONS ", max_detections, "\n#define MAX_KEYPOINTS ", max_keypoints,
                "\n#define MASK_SIDE ", mask_side, "\n#define POOL_REACH ", pool_reach, "\n", slot_layout);
}

Painter::Painter(Size size, LookLoader& /*looks*/)
    : target_(size),
      light_program_(make_program({shader_preamble(), light_layout, light_vertex},
                                  {shader_preamble(), light_layout, light_fragment})),
      load_program_(make_program({screen_vertex}, {load_fragment})),
      lights_(make_buffer(max_tracks * sizeof(Light))) {
    // Drivers finish compiling at the first draw, which must not be the moment that the first object appears.
    const GlObject empty_slot = make_buffer(sizeof(DetectionBlock));
    const auto tracks =
        std::make_unique<TrackSet>(TrackSet{.framing = {.to_whole = {{}, {0.1, 0}, {0, 0.1}}}, .count = 1});
    tracks->items[0].size = {8, 8};
    load_rounds_ = 1;
    draw({*tracks, empty_slot.name()}, {});
    load_rounds_ = 0;
    finish_gl(Clock::now());
}

void Painter::draw(const InteropRing::Slot& slot, TimePoint photon, const Direction& direction) {
    glBindFramebuffer(GL_FRAMEBUFFER, target_.framebuffer.name());
    glViewport(0, 0, target_.size.width, target_.size.height);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glBindVertexArray(vertex_array_.name());
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_COLOR);  // Pools that overlap add up without clipping.
    if (load_rounds_ > 0) {
        glUseProgram(load_program_.name());
        glUniform1f(0, load_rounds_);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    }
    if (slot.tracks.count == 0) return;

    std::array<Light, max_tracks> lights;
    std::ranges::transform(slot.tracks.tracks(), lights.begin(), [&](const Track& track) {
        const Placement placed = place(track, photon, direction.aim.prediction);
        const Box& box = placed.box;
        const float opacity = placed.opacity;
        const Affine map = Affine::near(
            box.centre(), [&](Vec2 pixel) { return to_output(direction.aim.calibration, slot.tracks.framing, pixel); });
        std::array<float, 6> numbers{};
        std::ranges::copy(std::array{map.per_x.x, map.per_x.y, map.per_y.x, map.per_y.y, map.origin.x, map.origin.y},
                          numbers.begin());
        const Box from = track.detection >= 0 ? track.measured : Box{};
        return Light{{box.x0 - from.x0, box.y0 - from.y0, box.x1 - from.x1, box.y1 - from.y1},
                     numbers,
                     track.detection,
                     opacity,
                     colour_of(track.id),
                     track.keypoint_shifts};
    });
    glNamedBufferSubData(lights_.name(), 0, static_cast<GLsizeiptr>(slot.tracks.count * sizeof(Light)), lights.data());
    // Binding the slot anew is what makes another context's writes to it visible here.
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, slot.buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, lights_.name());
    glUseProgram(light_program_.name());
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(slot.tracks.count));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, 0);
}

void Painter::show(Size window) const {
    glBlitNamedFramebuffer(target_.framebuffer.name(), 0, 0, 0, target_.size.width, target_.size.height, 0, 0,
                           window.width, window.height, GL_COLOR_BUFFER_BIT,
                           window == target_.size ? GL_NEAREST : GL_LINEAR);
}

void Painter::touch_window() {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

Frame Painter::read_picture() const {
    const long row_bytes = target_.size.width * 3L;
    std::vector<std::uint8_t> pixels(row_bytes * target_.size.height);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glGetTextureImage(target_.texture.name(), 0, GL_RGB, GL_UNSIGNED_BYTE, static_cast<GLsizei>(pixels.size()),
                      pixels.data());
    for (auto top = pixels.begin(), bottom = pixels.end() - row_bytes; top < bottom;
         top += row_bytes, bottom -= row_bytes)
        std::swap_ranges(top, top + row_bytes, bottom);
    return make_frame(target_.size, 3, std::move(pixels));
}

}  // namespace followspot
