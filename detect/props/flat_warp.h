#pragma once

#include <opencv2/core.hpp>

#include "world/frame.h"

namespace followspot::flat {

/// A prop's place is the homography from the unit square to the frame.
using Homography = cv::Matx33d;

inline constexpr Quad unit_square{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

inline double cross(Vec2 a, Vec2 b) {
    return a.x * b.y - a.y * b.x;
}

inline Vec2 map(const Homography& homography, Vec2 point) {
    const cv::Vec3d mapped = homography * cv::Vec3d(point.x, point.y, 1);
    return {mapped[0] / mapped[2], mapped[1] / mapped[2]};
}

inline Homography translation(Vec2 by) {
    return {1, 0, by.x, 0, 1, by.y, 0, 0, 1};
}

inline Homography scaling(double x, double y) {
    return {x, 0, 0, 0, y, 0, 0, 0, 1};
}

inline bool is_inside(Size size, Vec2 point) {
    return point.x >= 0 && point.y >= 0 && point.x < size.width && point.y < size.height;
}

Homography place_of(const Quad& corners);
Quad corners_of(const Homography& place);
double area_of(const Quad& corners);

/// The mean lengths of opposite sides: across, then down.
Vec2 sides_of(const Quad& corners);

/// Whether a camera could see the front of a rectangle like this: clockwise, convex, and neither a sliver nor a speck.
bool is_plausible(const Quad& corners);

/// The pixels of a rectified picture: the prop as seen from the front, with a margin all round.
struct Grid {
    cv::Size inner;
    int margin = 0;

    cv::Size size() const { return inner + cv::Size(2 * margin, 2 * margin); }
    cv::Rect inside() const { return {{margin, margin}, inner}; }
    Homography to_unit() const {
        return scaling(1.0 / inner.width, 1.0 / inner.height) * translation({-1.0 * margin, -1.0 * margin});
    }
};

/// An 8-bit picture, mono or RGB, whose pixels come from where `to_frame` puts them; black outside the frame. It reads
/// four pixels for each of its own, so its cost does not grow with the prop's size, as that of a pyramid would.
cv::Mat rectify(const Frame& frame, const Homography& to_frame, cv::Size size);

/// The same, slowly and without aliasing, for what is done once.
cv::Mat rectify_finely(const Frame& frame, const Homography& to_frame, cv::Size size);

/// As floats from 0 to 255.
cv::Mat grey_of(const cv::Mat& picture);

/// Local contrast normalisation of a grey picture, into 8 bits about 128. What is left is much the same in any light.
cv::Mat normalise_contrast(const cv::Mat& grey);

}  // namespace followspot::flat
