#include "world/pinhole_model.h"

#include <algorithm>
#include <numbers>

namespace followspot {
namespace {

double radial(const PinholeModel& lens, double r2) {
    return (1 + r2 * (lens.k1 + r2 * (lens.k2 + r2 * lens.k3))) / (1 + r2 * (lens.k4 + r2 * (lens.k5 + r2 * lens.k6)));
}

Vec2 distorted(const PinholeModel& lens, Vec2 point) {
    const auto [x, y] = point;
    const double r2 = x * x + y * y;
    return point * radial(lens, r2) +
           Vec2{2 * lens.p1 * x * y + lens.p2 * (r2 + 2 * x * x), lens.p1 * (r2 + 2 * y * y) + 2 * lens.p2 * x * y};
}

Vec2 held_near_image(const PinholeModel& lens, Vec2 point, double margin) {
    const auto held = [&](double value, int side, double centre, double focal) {
        return std::min(std::max(value, (-margin * side - centre) / focal), ((1 + margin) * side - centre) / focal);
    };
    return {held(point.x, lens.size.width, lens.centre.x, lens.focal.x),
            held(point.y, lens.size.height, lens.centre.y, lens.focal.y)};
}

/// Newton's method, which has one slope along the radius and another across it.
Vec2 undistorted(const PinholeModel& lens, Vec2 wanted) {
    constexpr int rounds = 10;
    constexpr double least_slope = 0.1, settled = 1e-18;
    Vec2 point = wanted;
    for (int round = 0; round < rounds; ++round) {
        const Vec2 miss = wanted - distorted(lens, point);
        if (miss.x * miss.x + miss.y * miss.y < settled) break;
        const double r2 = point.x * point.x + point.y * point.y, factor = radial(lens, r2);
        const double across = std::max(factor, least_slope),
                     along = std::max(factor + 100 * (radial(lens, 1.02 * r2) - factor), least_slope);
        const double outward = (miss.x * point.x + miss.y * point.y) / (r2 + 1e-12);
        point = point + miss * (1 / across) + point * std::clamp(outward * (1 / along - 1 / across), -0.1, 0.1);
    }
    return point;
}

/// In focal lengths from the centre.
double fisheye_radius(const PinholeModel& lens, double angle) {
    const double a2 = angle * angle;
    return angle * (1 + a2 * (lens.k1 + a2 * (lens.k2 + a2 * (lens.k3 + a2 * lens.k4))));
}

double fisheye_slope(const PinholeModel& lens, double angle) {
    const double a2 = angle * angle;
    return 1 + a2 * (3 * lens.k1 + a2 * (5 * lens.k2 + a2 * (7 * lens.k3 + a2 * 9 * lens.k4)));
}

constexpr double least_fisheye_slope = 0.1;

/// A pixel's direction along the lens's own right, down and forward, of length one.
Vec3 fisheye_direction(const PinholeModel& lens, Vec2 pixel) {
    constexpr int rounds = 10;
    const Vec2 plane{(pixel.x - lens.centre.x) / lens.focal.x, (pixel.y - lens.centre.y) / lens.focal.y};
    const double radius = std::sqrt(plane.x * plane.x + plane.y * plane.y), limit = lens.fisheye_limit();
    const double held = std::min(radius, fisheye_radius(lens, limit));
    double angle = std::min(held, limit);
    for (int round = 0; round < rounds; ++round) {
        const double miss = held - fisheye_radius(lens, angle);
        if (std::abs(miss) < 1e-12) break;
        angle = std::clamp(angle + miss / std::max(fisheye_slope(lens, angle), least_fisheye_slope), 0.0, limit);
    }
    angle = std::min(angle + radius - held, std::numbers::pi);
    const Vec2 across = plane * (std::sin(angle) / std::max(radius, 1e-12));
    return {across.x, across.y, std::cos(angle)};
}

Vec2 fisheye_pixel(const PinholeModel& lens, Vec3 direction) {
    const double across = std::sqrt(direction.x * direction.x + direction.y * direction.y);
    const double angle = std::atan2(across, direction.z), held = std::min(angle, lens.fisheye_limit());
    const double radius = fisheye_radius(lens, held) + angle - held;
    const Vec2 plane = across > 0 ? Vec2{direction.x, direction.y} * (radius / across) : Vec2{radius, 0};
    return {lens.centre.x + lens.focal.x * plane.x, lens.centre.y + lens.focal.y * plane.y};
}

}  // namespace

double PinholeModel::fisheye_limit() const {
    // The corners of a circular fisheye's image are dark, so nothing was fitted there and the polynomial may fold back.
    constexpr int steps = 24;
    constexpr double step = 0.7 * std::numbers::pi / steps;
    int good = 1;
    while (good < steps && fisheye_slope(*this, (good + 1) * step) > least_fisheye_slope) ++good;
    return good * step;
}

double PinholeModel::degrees_between(Vec2 one, Vec2 other) const {
    return std::acos(std::clamp(ray(one).dot(ray(other)), -1.0, 1.0)) * 180 / std::numbers::pi;
}

Vec2 PinholeModel::ideal(Vec2 pixel) const {
    if (fisheye) {
        const Vec3 direction = fisheye_direction(*this, pixel);
        return Vec2{direction.x, direction.y} * (1 / std::max(direction.z, 1e-3));
    }
    const Vec2 wanted{(pixel.x - centre.x) / focal.x, (pixel.y - centre.y) / focal.y};
    const Vec2 held = held_near_image(*this, wanted, ray_margin);
    return undistorted(*this, held) + wanted - held;
}

Vec2 PinholeModel::pixel_of(Vec2 ideal) const {
    if (fisheye) return fisheye_pixel(*this, {ideal.x, ideal.y, 1});
    const Vec2 held = held_near_image(*this, ideal, project_margin), plane = distorted(*this, held) + ideal - held;
    return {centre.x + focal.x * plane.x, centre.y + focal.y * plane.y};
}

Vec2 PinholeModel::look_along(Vec3 direction) const {
    if (fisheye) return fisheye_pixel(*this, {direction.dot(right), direction.dot(down), direction.dot(forward)});
    const double ahead = direction.dot(forward);
    Vec2 across{direction.dot(right), direction.dot(down)};
    // A fisheye beside this lens can look straight behind it, and that must not land in the middle of the image.
    if (ahead < 0 && across.length() < -ahead)
        across = across.length() > 0 ? across * (-ahead / across.length()) : Vec2{-ahead, 0};
    return pixel_of(across * (1 / std::max(ahead, 1e-3 * direction.length())));
}

Vec3 PinholeModel::ray(Vec2 pixel) const {
    const Vec2 plane = fisheye ? Vec2() : ideal(pixel);
    const Vec3 own = fisheye ? fisheye_direction(*this, pixel) : Vec3{plane.x, plane.y, 1};
    const Vec3 direction = down.cross(forward) * own.x + forward.cross(right) * own.y + right.cross(down) * own.z;
    return direction * std::copysign(1 / direction.length(), right.cross(down).dot(forward));
}

Vec3 PinholeModel::at_height(Vec2 pixel, double height_m) const {
    const Vec3 direction = ray(pixel);
    return position + direction * ((height_m - position.z) / direction.z);
}

void PinholeModel::aim_at(Vec3 target, Vec3 up) {
    forward = (target - position).unit();
    right = forward.cross(up).unit();
    down = forward.cross(right);
}

PinholeModel PinholeModel::resized(Size wanted) const {
    const double x = 1.0 * wanted.width / size.width, y = 1.0 * wanted.height / size.height;
    PinholeModel lens = *this;
    lens.size = wanted;
    lens.focal = {focal.x * x, focal.y * y};
    lens.centre = {centre.x * x, centre.y * y};
    return lens;
}

Vec2 transfer(const PinholeModel& from, const PinholeModel& to, Vec2 pixel, const Surface& surface) {
    const Vec3 ray = from.ray(pixel);
    const double gap_m = surface.offset_m - surface.normal.dot(from.position);
    const double per_m = std::abs(gap_m) > 1e-6 ? std::max(0.0, surface.normal.dot(ray) / gap_m) : 0;
    return to.look_along(ray + (from.position - to.position) * per_m);
}

}  // namespace followspot
