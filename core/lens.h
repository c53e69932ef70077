#pragma once

#include <array>

#include "core/geometry.h"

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

/// A camera or a projector: a pinhole with OpenCV's five distortion coefficients, somewhere on the stage.
struct Lens {
    Size size;
    Vec2 focal;   ///< In pixels.
    Vec2 centre;  ///< In pixels, from the image's corner.
    double k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0;
    Vec3 position;
    Vec3 right{1, 0, 0}, down{0, -1, 0}, forward{0, 0, -1};

    /// The pixel of a point in front of the lens.
    Vec2 project(Vec3 point) const;

    /// The direction through a pixel, of length one.
    Vec3 ray(Vec2 pixel) const;

    /// Where that ray is at a height above the floor.
    Vec3 at_height(Vec2 pixel, double height_m) const;

    /// Turns it toward a point, with the stage's +y as far up in the image as it can be.
    void aim_at(Vec3 target);
};

}  // namespace followspot
