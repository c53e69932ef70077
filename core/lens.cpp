#include "core/lens.h"

namespace followspot {
namespace {

Vec2 distorted(const Lens& lens, Vec2 point) {
    const auto [x, y] = point;
    const double r2 = x * x + y * y, radial = 1 + r2 * (lens.k1 + r2 * (lens.k2 + r2 * lens.k3));
    return {x * radial + 2 * lens.p1 * x * y + lens.p2 * (r2 + 2 * x * x),
            y * radial + lens.p1 * (r2 + 2 * y * y) + 2 * lens.p2 * x * y};
}

}  // namespace

Vec2 Lens::project(Vec3 point) const {
    const Vec3 offset = point - position;
    const Vec2 plane = distorted(*this, Vec2{offset.dot(right), offset.dot(down)} * (1 / offset.dot(forward)));
    return {centre.x + focal.x * plane.x, centre.y + focal.y * plane.y};
}

Vec3 Lens::ray(Vec2 pixel) const {
    constexpr int rounds = 12;
    const Vec2 wanted{(pixel.x - centre.x) / focal.x, (pixel.y - centre.y) / focal.y};
    Vec2 plane = wanted;
    for (int round = 0; round < rounds; ++round) plane = plane + wanted - distorted(*this, plane);
    return (right * plane.x + down * plane.y + forward).unit();
}

Vec3 Lens::at_height(Vec2 pixel, double height_m) const {
    const Vec3 direction = ray(pixel);
    return position + direction * ((height_m - position.z) / direction.z);
}

void Lens::aim_at(Vec3 target) {
    forward = (target - position).unit();
    right = forward.cross({0, 1, 0}).unit();
    down = forward.cross(right);
}

}  // namespace followspot
