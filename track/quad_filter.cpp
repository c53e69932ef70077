#include "track/quad_filter.h"

#include <algorithm>

namespace followspot {
namespace {

double cross(Vec2 a, Vec2 b) {
    return a.x * b.y - a.y * b.x;
}

Vec2 turned_by(Vec2 offset, double angle) {
    return offset * std::cos(angle) + Vec2{-offset.y, offset.x} * std::sin(angle);
}

}  // namespace

void QuadFilter::correct(const Quad& corners, double seconds) {
    const Vec2 centre = (corners[0] + corners[1] + corners[2] + corners[3]) * 0.25;
    double sine = 0, cosine = 0, radius = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vec2 offset = corners[i] - centre;
        sine += cross(last_offsets_[i], offset);
        cosine += last_offsets_[i].x * offset.x + last_offsets_[i].y * offset.y;
        radius += offset.length() / 4;
        last_offsets_[i] = offset;
    }
    turn_ += std::atan2(sine, cosine);
    centre_.correct(centre, seconds);
    turn_and_scale_.correct(Vec2{turn_, std::log(radius)} * PathFilter::lever_px, seconds);
    for (std::size_t i = 0; i < corners.size(); ++i)
        shape_[i].correct(turned_by(last_offsets_[i], -turn_) * (PathFilter::lever_px / radius), seconds);
}

std::array<Path, 4> QuadFilter::paths() const {
    const Path centre = centre_.path(), turn_and_scale = turn_and_scale_.path();
    std::array<Path, 4> corners;
    std::ranges::transform(shape_, corners.begin(), &PathFilter::path);
    for (std::size_t step = 0; step < centre.points.size(); ++step) {
        const auto [turn, log_radius] = turn_and_scale.points[step] * (1 / PathFilter::lever_px);
        const double scale = std::exp(log_radius) / PathFilter::lever_px;
        for (Path& corner : corners)
            corner.points[step] = centre.points[step] + turned_by(corner.points[step], turn) * scale;
    }
    return corners;
}

bool is_convex(const Quad& quad) {
    int clockwise = 0, anticlockwise = 0;
    for (std::size_t i = 0; i < quad.size(); ++i) {
        const double bend = cross(quad[(i + 1) % 4] - quad[i], quad[(i + 2) % 4] - quad[(i + 1) % 4]);
        clockwise += bend > 0 ? 1 : 0;
        anticlockwise += bend < 0 ? 1 : 0;
    }
    return clockwise == 4 || anticlockwise == 4;
}

}  // namespace followspot
