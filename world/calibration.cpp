#include "world/calibration.h"

#include <algorithm>

namespace followspot {

Box projected_area(const Calibration& calibration) {
    constexpr Box whole{0, 0, 1, 1};
    constexpr int steps = 8;
    constexpr double steep = -0.7, least_share = 0.05;
    const PinholeModel &camera = calibration.camera, &projector = calibration.projector;
    if (camera.forward.z > steep) return whole;
    Box area{1, 1, 0, 0};
    for (int row = 0; row <= steps; ++row) {
        for (int column = 0; column <= steps; ++column) {
            const Vec2 lit =
                Vec2{1.0 * column * projector.size.width, 1.0 * row * projector.size.height} * (1.0 / steps);
            const Vec2 seen = transfer(projector, camera, lit, calibration.own_surface());
            const auto x = static_cast<float>(std::clamp(seen.x / camera.size.width, 0.0, 1.0)),
                       y = static_cast<float>(std::clamp(seen.y / camera.size.height, 0.0, 1.0));
            area = {std::min(area.x0, x), std::min(area.y0, y), std::max(area.x1, x), std::max(area.y1, y)};
        }
    }
    return area.width() > least_share && area.height() > least_share ? area : whole;
}

}  // namespace followspot
