#include "render/warp/lens_block.h"

namespace followspot {
namespace {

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

LensBlock ray_block(const PinholeModel& lens) {
    return block_of(lens, PinholeModel::ray_margin, to_stage(lens));
}

LensBlock projection_block(const PinholeModel& lens) {
    return block_of(lens, PinholeModel::project_margin, from_stage(lens));
}

}  // namespace followspot
