#pragma once

#include <array>

#include "world/geometry.h"

namespace followspot {

/// In metres. The floor is z = 0, and z points up.
struct Vec3 {
    double x = 0, y = 0, z = 0;

    Vec3 operator+(Vec3 other) const { return {x + other.x, y + other.y, z + other.z}; }
    Vec3 operator-(Vec3 other) const { return {x - other.x, y - other.y, z - other.z}; }
    Vec3 operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
    double dot(Vec3 other) const { return x * other.x + y * other.y + z * other.z; }
    Vec3 cross(Vec3 other) const {
        return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
    }
    double length() const { return std::sqrt(dot(*this)); }
    Vec3 unit() const { return *this * (1 / length()); }
};

/// The points whose dot product with `normal` is `offset_m`.
struct Surface {
    Vec3 normal{0, 0, 1};
    double offset_m = 0;
};

/// A camera or a projector: a pinhole with OpenCV's eight distortion coefficients or a fisheye, somewhere on the stage.
/// `shaders/warp.glsl` has the same arithmetic.
struct PinholeModel {
    /// How far past the image's sides, as a share of them, the distortion is believed. From there on it stays as it
    /// is, since its polynomial would fold back.
    static constexpr double ray_margin = 0.03, project_margin = 0.25;

    Size size;
    Vec2 focal;   ///< In pixels.
    Vec2 centre;  ///< In pixels, from the image's corner: half a pixel more than OpenCV's.
    double k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0;
    Vec3 position;
    /// They need not be square to one another, nor of length one. So a lens can stand for any homography.
    Vec3 right{1, 0, 0}, down{0, -1, 0}, forward{0, 0, -1};
    /// Kannala and Brandt's model, as in cv::fisheye: a ray at the angle a to the axis lands a (1 + k1 a^2 + k2 a^4 +
    /// k3 a^6 + k4 a^8) focal lengths from the centre. The other coefficients are zero. For cameras only.
    bool fisheye = false;

    /// From a pixel to the place at a distance of one at which a lens without distortion would see the same, and back.
    /// What a fisheye sees beside or behind itself has no such place, and lands very far out.
    Vec2 ideal(Vec2 pixel) const;
    Vec2 pixel_of(Vec2 ideal) const;

    /// The pixel of a point. What is behind the lens lands far outside the image.
    Vec2 project(Vec3 point) const { return look_along(point - position); }
    Vec2 look_along(Vec3 direction) const;

    /// The direction through a pixel, of length one.
    Vec3 ray(Vec2 pixel) const;

    /// Where that ray is at a height above the floor.
    Vec3 at_height(Vec2 pixel, double height_m) const;

    /// Turns it toward a point, with `up` as far up in the image as it can be.
    void aim_at(Vec3 target, Vec3 up = {0, 1, 0});

    /// The same lens, with its whole image in another number of pixels.
    PinholeModel resized(Size wanted) const;

    /// The angle to the axis, in radians, up to which a fisheye's polynomial is believed. A straight line continues it.
    double fisheye_limit() const;

    /// The angle between the rays through two pixels.
    double degrees_between(Vec2 one, Vec2 other) const;
};

/// The pixel at which `to` sees the point of a surface that `from` sees at `pixel`. A ray that never meets the surface
/// is followed to infinity.
Vec2 transfer(const PinholeModel& from, const PinholeModel& to, Vec2 pixel, const Surface& surface);

}  // namespace followspot
