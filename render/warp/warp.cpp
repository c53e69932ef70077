#include "render/warp/warp.h"

#include <glad/gl.h>

namespace followspot {
namespace {

constexpr GLuint binding = 2;

struct Floats {
    Floats() = default;
    Floats(double x, double y, double z, double w)
        : values{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), static_cast<float>(w)} {}
    explicit Floats(Vec3 point) : Floats(point.x, point.y, point.z, 0) {}

    std::array<float, 4> values{};
};

using Columns = std::array<Floats, 3>;

/// As in warp.glsl.
struct LensBlock {
    Floats scale, above, below, bounds;
    Columns axes;
    Floats position;
};

struct Block {
    LensBlock camera, projector;
    Columns framing;
    Floats own_surface;
};

LensBlock block_of(const PinholeModel& lens, double margin, const Columns& axes) {
    const PinholeModel unit = lens.resized({1, 1});
    const Vec2 focal = unit.focal, centre = unit.centre;
    return {{focal.x, focal.y, centre.x, centre.y},
            {lens.k1, lens.k2, lens.k3, lens.p1},
            {lens.k4, lens.k5, lens.k6, lens.p2},
            {(-margin - centre.x) / focal.x, (-margin - centre.y) / focal.y, (1 + margin - centre.x) / focal.x,
             (1 + margin - centre.y) / focal.y},
            axes,
            {lens.position.x, lens.position.y, lens.position.z, lens.fisheye ? lens.fisheye_limit() : 0}};
}

Columns to_stage(const PinholeModel& lens) {
    const double scale = 1 / lens.right.cross(lens.down).dot(lens.forward);
    return {Floats(lens.down.cross(lens.forward) * scale), Floats(lens.forward.cross(lens.right) * scale),
            Floats(lens.right.cross(lens.down) * scale)};
}

Columns from_stage(const PinholeModel& lens) {
    return {{{lens.right.x, lens.down.x, lens.forward.x, 0},
             {lens.right.y, lens.down.y, lens.forward.y, 0},
             {lens.right.z, lens.down.z, lens.forward.z, 0}}};
}

}  // namespace

void Warp::use(UploadRing& uploads, const Sightline& sightline, std::size_t projector) {
    const VenueCamera& camera = sightline.venue.cameras[sightline.camera];
    // The unit plane's map is affine, which spares every vertex the lenses.
    const auto [origin, per_x, per_y] =
        camera.calibrated ? sightline.framing.to_sensor
                          : Affine::near({}, [&](Vec2 pixel) { return sightline.to_output(pixel, projector); });
    Block block{.framing = {{{per_x.x, per_x.y, 0, 0}, {per_y.x, per_y.y, 0, 0}, {origin.x, origin.y, 1, 0}}}};
    if (camera.calibrated) {
        const PinholeModel& lens = sightline.venue.projectors[projector];
        const auto& [normal, offset_m] = sightline.surface;
        block.camera = block_of(camera.lens, PinholeModel::ray_margin, to_stage(camera.lens));
        block.projector = block_of(lens, PinholeModel::project_margin, from_stage(lens));
        block.own_surface = {normal.x, normal.y, normal.z, offset_m};
    }
    uploads.bind_uniforms(binding, bytes_of(block));
}

std::string_view Warp::glsl() {
    return
#include "shaders/warp.glsl.inc"
        ;
}

}  // namespace followspot
