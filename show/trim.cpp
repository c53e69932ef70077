#include "show/trim.h"

#include <algorithm>
#include <numbers>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr Quad unit_square{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

using Rays = std::array<Vec3, 4>;

Rays rays_through(const PinholeModel& lens, const Quad& corners) {
    Rays rays;
    std::ranges::transform(corners, rays.begin(), [&](Vec2 corner) {
        constexpr int rounds = 6;
        const Vec2 pixel{corner.x * lens.size.width, corner.y * lens.size.height};
        // `ideal` is exact only within the picture, and a trim may move a corner out of it.
        Vec2 ideal = lens.ideal(pixel);
        for (int round = 0; round < rounds; ++round) {
            const Vec2 miss = pixel - lens.pixel_of(ideal);
            ideal = ideal + Vec2{miss.x / lens.focal.x, miss.y / lens.focal.y};
        }
        return Vec3{ideal.x, ideal.y, 1};
    });
    return rays;
}

/// The rows of the homography that takes each of four rays to its partner.
std::array<Vec3, 3> homography(const Rays& from, const Rays& to) {
    std::array<Vec3, 3> rows;
    for (std::size_t i = 0; i < 3; ++i) {
        const auto across = [i](const Rays& rays) { return rays[(i + 1) % 3].cross(rays[(i + 2) % 3]); };
        const Vec3 part = across(from) * (across(to).dot(to[3]) / across(from).dot(from[3]));
        rows = {rows[0] + part * to[i].x, rows[1] + part * to[i].y, rows[2] + part * to[i].z};
    }
    const double scale = 1 / rows[2].z;
    return {rows[0] * scale, rows[1] * scale, rows[2] * scale};
}

}  // namespace

Quad corner_shifts(std::string_view trim_corners) {
    const std::vector<std::string> items = items_of(trim_corners);
    Quad shifts;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const std::optional<double> percent = parse_number(items[i]);
        if (items.size() != 2 * shifts.size() || !percent || std::abs(*percent) > max_corner_shift_percent)
            fail(excerpt(trim_corners), " is not eight numbers from -", max_corner_shift_percent, " to ",
                 max_corner_shift_percent);
        (i % 2 == 0 ? shifts[i / 2].x : shifts[i / 2].y) = *percent;
    }
    return shifts;
}

std::string corner_shifts_text(const Quad& shifts) {
    std::vector<double> numbers;
    for (const Vec2 shift : shifts) numbers.insert(numbers.end(), {shift.x, shift.y});
    return shifts == Quad() ? "" : value_text(numbers);
}

Quad trimmed_corners(const OutputSettings& output, double aspect) {
    const double turn = output.trim_turn_deg * std::numbers::pi / 180, cos = std::cos(turn), sin = std::sin(turn);
    Quad corners = corner_shifts(output.trim_corners);
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vec2 out = (unit_square[i] - Vec2{0.5, 0.5}) * output.trim_scale;
        const Vec2 turned{out.x * cos - out.y * sin / aspect, out.x * sin * aspect + out.y * cos};
        corners[i] = Vec2{0.5, 0.5} + turned + (corners[i] + Vec2{output.trim_x, output.trim_y}) * 0.01;
    }
    return corners;
}

PinholeModel with_trim(PinholeModel projector, const OutputSettings& output) {
    // An uncalibrated projector is a unit square, which says nothing of the picture's shape.
    const Size shape = projector.size.width > 1 ? projector.size : output.size.width > 0 ? output.size : Size{16, 9};
    const Quad moved = trimmed_corners(output, 1.0 * shape.width / shape.height);
    if (moved == unit_square) return projector;
    const auto rows = homography(rays_through(projector, unit_square), rays_through(projector, moved));
    const PinholeModel old = projector;
    const auto axis = [&](Vec3 row) { return old.right * row.x + old.down * row.y + old.forward * row.z; };
    projector.right = axis(rows[0]);
    projector.down = axis(rows[1]);
    projector.forward = axis(rows[2]);
    return projector;
}

}  // namespace followspot
