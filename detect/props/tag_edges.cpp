#include "detect/props/tag_edges.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "world/projections.h"

namespace followspot {
namespace {

/// Interpolated. Nothing outside the picture.
std::optional<double> light_at(const cv::Mat& grey, Vec2 point) {
    const double x = point.x - 0.5, y = point.y - 0.5;
    if (!(x >= 0 && y >= 0 && x < grey.cols - 1 && y < grey.rows - 1)) return std::nullopt;
    const auto column = static_cast<int>(x), row = static_cast<int>(y);
    const auto along = [&](const std::uint8_t* pixels) {
        return std::lerp(linear_light(pixels[column]), linear_light(pixels[column + 1]), x - column);
    };
    return std::lerp(along(grey.ptr(row)), along(grey.ptr(row + 1)), y - row);
}

/// Where a sharp step would give as much light as there is between a dark point and a light one.
std::optional<Vec2> step_between(const cv::Mat& grey, Vec2 inside, Vec2 outside) {
    constexpr int samples = 12;
    constexpr double least_ratio = 1.5;
    const std::optional<double> dark = light_at(grey, inside), light = light_at(grey, outside);
    if (!dark || !light || *light <= least_ratio * *dark) return std::nullopt;
    double light_share = 0;
    for (int i = 0; i < samples; ++i) {
        const double value = light_at(grey, inside + (outside - inside) * ((i + 0.5) / samples)).value_or(*dark);
        light_share += std::clamp((value - *dark) / (*light - *dark), 0.0, 1.0) / samples;
    }
    return outside + (inside - outside) * light_share;
}

/// In homogeneous coordinates. `across` leads from this side to the opposite one, by one cell.
std::optional<cv::Vec3d> edge_near(const cv::Mat& grey, Vec2 from, Vec2 to, Vec2 across) {
    constexpr double shortest_reach_px = 1.2, longest_reach_px = 4, clear_of_corner = 0.1;
    constexpr int fewest_points = 6, most_points = 32;
    const double length = (to - from).length();
    const Vec2 outward = Vec2{to.y - from.y, from.x - to.x} * (1 / length);
    const double reach = std::min(longest_reach_px, std::abs(across.x * outward.x + across.y * outward.y) / 2);
    if (!(reach > shortest_reach_px)) return std::nullopt;
    const int count = std::clamp(static_cast<int>(length), fewest_points, most_points);
    std::vector<cv::Point2f> points;
    for (int i = 0; i < count; ++i) {
        const Vec2 at = from + (to - from) * std::lerp(clear_of_corner, 1 - clear_of_corner, (i + 0.5) / count);
        if (const auto step = step_between(grey, at - outward * reach, at + outward * reach))
            points.emplace_back(step->x, step->y);
    }
    if (2 * std::ssize(points) <= count) return std::nullopt;
    cv::Vec4f line;
    cv::fitLine(points, line, cv::DIST_L2, 0, 0, 0);
    return cv::Vec3d(line[2], line[3], 1).cross({line[0], line[1], 0});
}

/// Whether a band just inside the outline is dark all round, and some of the rest is light.
bool has_dark_border(const cv::Mat& dark, const Quad& quad) {
    constexpr int steps = 7, most_gaps = 6, fewest_light = 3;
    constexpr double inset = 0.06;
    int gaps = 0, light = 0;
    for (int row = 0; row <= steps; ++row) {
        for (int column = 0; column <= steps; ++column) {
            const double u = std::lerp(inset, 1 - inset, 1.0 * column / steps),
                         v = std::lerp(inset, 1 - inset, 1.0 * row / steps);
            const Vec2 at = (quad[0] * (1 - u) + quad[1] * u) * (1 - v) + (quad[3] * (1 - u) + quad[2] * u) * v;
            if (dark.at<std::uint8_t>(static_cast<int>(at.y), static_cast<int>(at.x)) == 0)
                ++(row % steps == 0 || column % steps == 0 ? gaps : light);
        }
    }
    return gaps <= most_gaps && light >= fewest_light;
}

}  // namespace

std::vector<Quad> likely_tags(const cv::Mat& grey) {
    constexpr int window_px = 31, least_darkness = 7, shortest_outline_px = 36;
    constexpr double straightness = 0.04, least_area_px = 80;
    cv::Mat mean;
    cv::blur(grey, mean, {window_px, window_px});
    cv::subtract(mean, grey, mean);
    const cv::Mat dark = mean > least_darkness;
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(dark, outlines, cv::RETR_LIST, cv::CHAIN_APPROX_NONE);
    std::ranges::sort(outlines, std::greater(), &std::vector<cv::Point>::size);
    std::vector<Quad> quads;
    std::vector<cv::Point> polygon;
    for (const std::vector<cv::Point>& outline : outlines) {
        if (std::ssize(outline) < shortest_outline_px) break;
        // The outline of a hole runs the other way.
        if (cv::contourArea(outline, true) > -least_area_px) continue;
        cv::approxPolyDP(outline, polygon, straightness * static_cast<double>(outline.size()), true);
        if (polygon.size() != 4 || !cv::isContourConvex(polygon)) continue;
        Quad quad;
        std::ranges::transform(polygon, quad.begin(), [](cv::Point at) { return Vec2{at.x + 0.5, at.y + 0.5}; });
        // The middle of a wide border is no darker than its surroundings.
        if (std::ssize(outline) > 8 * window_px || has_dark_border(dark, quad)) quads.push_back(quad);
    }
    return quads;
}

Quad refined_corners(const cv::Mat& grey, const Quad& rough, int cells) {
    constexpr int rounds = 2;
    constexpr double furthest_px = 3;
    Quad corners = rough;
    for (int round = 0; round < rounds; ++round) {
        std::array<cv::Vec3d, 4> edges;
        for (int i = 0; i < 4; ++i) {
            const Vec2 from = corners[i], to = corners[(i + 1) % 4];
            const Vec2 across = (corners[(i + 2) % 4] + corners[(i + 3) % 4] - from - to) * (0.5 / cells);
            const std::optional<cv::Vec3d> edge = edge_near(grey, from, to, across);
            if (!edge) return rough;
            edges[i] = *edge;
        }
        for (int i = 0; i < 4; ++i) {
            const cv::Vec3d meeting = edges[(i + 3) % 4].cross(edges[i]);
            corners[i] = {meeting[0] / meeting[2], meeting[1] / meeting[2]};
            if (!((corners[i] - rough[i]).length() < furthest_px)) return rough;
        }
    }
    return corners;
}

}  // namespace followspot
