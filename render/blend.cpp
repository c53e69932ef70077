#include "render/blend.h"

#include <glad/gl.h>

#include "core/error.h"
#include "render/effect_programs.h"
#include "render/warp/lens_block.h"

namespace followspot {
namespace {

constexpr unsigned binding = 3;
/// Each costs every pixel a little. A crowd's others are blended as if they lay on the floor.
constexpr std::size_t max_raised = 32;

/// As in blend.comp.
struct BeamBlock {
    LensBlock lens;
    Floats area, light;
};

struct WallBlock {
    Floats plane, across, up;
};

struct Block {
    LensBlock own_lens;
    Floats surface, levels, counts, grid;
    std::array<BeamBlock, max_outputs> beams;
    std::array<Floats, max_raised> boxes, planes;
    std::array<WallBlock, Walls::most> walls;
};

/// Gives 0 at a wall's corner and 1 at the other end of this side.
Floats share_along(const Wall& wall, Vec3 side) {
    const Vec3 per_m = side * (1 / side.dot(side));
    return {per_m.x, per_m.y, per_m.z, -per_m.dot(wall.corner)};
}

Size reduced(Size output) {
    return {std::max(std::min(output.width, 240), output.width / 4),
            std::max(std::min(output.height, 135), output.height / 4)};
}

}  // namespace

EdgeBlend::EdgeBlend(Size output)
    : output_(output),
      shares_(reduced(output), GL_RG16F),
      program_(make_compute_program({text("#define MAX_BEAMS ", max_outputs, "\n#define MAX_RAISED ", max_raised,
                                          "\n#define MAX_WALLS ", Walls::most, "\n"),
                                     Warp::glsl(), glsl("blend.comp")})) {}

bool EdgeBlend::draw(const Venue& venue, const Walls& walls, std::size_t projector, ObjectTable& objects) const {
    const Beam& own = venue.beams[projector];
    if (own.overlap == Beam::Overlap::none || own.brightness == 0) return false;
    const bool by_lens = own.overlap == Beam::Overlap::by_lens;
    Block block{ray_block(venue.projectors[projector]),
                by_lens ? Floats(Surface()) : Floats(),
                {own.white, own.black, own.brightness - own.own_black, 0}};
    std::size_t beams = 0, raised = 0;
    for (std::size_t step = 0; step < venue.projectors.size(); ++step) {
        const std::size_t index = (projector + step) % venue.projectors.size();
        const Beam& beam = venue.beams[index];
        if (beam.overlap != own.overlap || beam.brightness == 0) continue;
        block.beams[beams++] = {projection_block(venue.projectors[index]),
                                {beam.area.x0, beam.area.y0, beam.area.width(), beam.area.height()},
                                {beam.own_black, 0, 0, 0}};
    }
    for (const ScreenObject& object : objects.objects()) {
        const Vec2 half = object.size * 0.5 + Vec2{1e-4, 1e-4};
        const bool shows = box_around({0.5, 0.5}, Vec2{1, 1} + half * 4).contains(object.position);
        if (!by_lens || !object.tracked || !shows || raised == max_raised) continue;
        block.boxes[raised] = {object.position.x, object.position.y, half.x, half.y};
        block.planes[raised++] = Floats(object.surface.value_or(venue.surfaces.front()));
    }
    std::ranges::transform(walls.all(), block.walls.begin(), [](const Wall& wall) {
        return WallBlock{Floats(wall.plane()), share_along(wall, wall.along), share_along(wall, wall.up)};
    });
    block.counts = Floats(static_cast<double>(beams), static_cast<double>(raised),
                          by_lens ? static_cast<double>(walls.count) : 0, 0);
    const auto step = [](int pixels, int texels) { return (pixels - 1.0) / std::max(texels - 1, 1); };
    const Vec2 pixels{step(output_.width, shares_.size.width), step(output_.height, shares_.size.height)};
    block.grid = {pixels.x / output_.width, pixels.y / output_.height, (1 - pixels.x) / 2 / output_.width,
                  (1 - pixels.y) / 2 / output_.height};
    objects.uploads().bind_uniforms(binding, bytes_of(block));
    glUseProgram(program_.name());
    glBindImageTexture(0, shares_.texture.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, shares_.format);
    dispatch_over(shares_.size);
    glBindTextureUnit(1, shares_.texture.name());
    return true;
}

}  // namespace followspot
