#pragma once

// Marks what CUDA kernels share with host code.
#ifdef __CUDACC__
#define FOLLOWSPOT_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define FOLLOWSPOT_HOST_DEVICE inline
#endif

#include <array>
#include <cmath>

namespace followspot {

struct Size {
    int width = 0;
    int height = 0;
    bool operator==(const Size&) const = default;
};

struct Vec2 {
    double x = 0;
    double y = 0;

    Vec2 operator+(Vec2 other) const { return {x + other.x, y + other.y}; }
    Vec2 operator-(Vec2 other) const { return {x - other.x, y - other.y}; }
    Vec2 operator*(double factor) const { return {x * factor, y * factor}; }
    double length() const { return std::hypot(x, y); }
    bool operator==(const Vec2&) const = default;
};

struct Affine {
    Vec2 origin, per_x{1, 0}, per_y{0, 1};

    Vec2 operator()(Vec2 point) const { return origin + per_x * point.x + per_y * point.y; }
    bool operator==(const Affine&) const = default;

    Affine inverse() const {
        const double scale = 1 / (per_x.x * per_y.y - per_x.y * per_y.x);
        const Vec2 x = Vec2{per_y.y, -per_x.y} * scale, y = Vec2{-per_y.x, per_x.x} * scale;
        return {x * -origin.x - y * origin.y, x, y};
    }

    /// The affine map that agrees with `map` around a pixel.
    template <typename Map>
    static Affine near(Vec2 pixel, Map map) {
        const Vec2 there = map(pixel), per_x = map(pixel + Vec2{1, 0}) - there, per_y = map(pixel + Vec2{0, 1}) - there;
        return {there - per_x * pixel.x - per_y * pixel.y, per_x, per_y};
    }
};

using Quad = std::array<Vec2, 4>;

/// Where the pixels of an image that was turned and cropped lie, in squares from (0, 0) to (1, 1).
struct Framing {
    Affine to_sensor;  ///< In the image as the camera made it, which is what a calibration is for.
    Affine to_whole;   ///< In the turned image, before it was cropped.
};

/// In pixels, y down; the image's top left corner is (0, 0).
struct Box {
    float x0, y0, x1, y1;

    FOLLOWSPOT_HOST_DEVICE float width() const { return x1 - x0; }
    FOLLOWSPOT_HOST_DEVICE float height() const { return y1 - y0; }
    FOLLOWSPOT_HOST_DEVICE float area() const { return width() * height(); }
    Vec2 centre() const { return {(x0 + x1) / 2.0, (y0 + y1) / 2.0}; }
    bool contains(Vec2 point) const { return point.x >= x0 && point.x < x1 && point.y >= y0 && point.y < y1; }
    Vec2 size() const { return {width(), height()}; }
};

inline Box box_around(Vec2 centre, Vec2 size) {
    const Vec2 low = centre - size * 0.5, high = centre + size * 0.5;
    return {static_cast<float>(low.x), static_cast<float>(low.y), static_cast<float>(high.x),
            static_cast<float>(high.y)};
}

/// Intersection over union.
FOLLOWSPOT_HOST_DEVICE float iou(const Box& a, const Box& b) {
    const float both =
        fmaxf(0, fminf(a.x1, b.x1) - fmaxf(a.x0, b.x0)) * fmaxf(0, fminf(a.y1, b.y1) - fmaxf(a.y0, b.y0));
    return both > 0 ? both / (a.area() + b.area() - both) : 0;
}

}  // namespace followspot
