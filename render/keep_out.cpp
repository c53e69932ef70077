#include "render/keep_out.h"

#include <algorithm>

namespace followspot {
namespace {

/// The start and end of a span in one row.
using Run = std::array<double, 2>;

// An edge within rounding error of a pixel's border does not touch that pixel.
constexpr double tolerance_px = 1e-6;

/// A pixel is touched if the middle of its row runs through the area there, or if an edge runs through it.
void add_runs(const Polygon& area, Size output, int row, std::vector<Run>& runs) {
    const auto corner = [&](std::size_t i) {
        return Vec2{area[i % area.size()].x * output.width, area[i % area.size()].y * output.height};
    };
    std::vector<double> crossings;
    for (std::size_t i = 0; i < area.size(); ++i) {
        Vec2 top = corner(i), bottom = corner(i + 1);
        if (top.y > bottom.y) std::swap(top, bottom);
        if (bottom.y < row + tolerance_px || top.y > row + 1 - tolerance_px) continue;
        const auto x_at = [&](double y) { return std::lerp(top.x, bottom.x, (y - top.y) / (bottom.y - top.y)); };
        const double first = top.y < row ? x_at(row) : top.x, last = bottom.y > row + 1 ? x_at(row + 1) : bottom.x;
        runs.push_back({std::min(first, last), std::max(first, last)});
        if (top.y <= row + 0.5 && bottom.y > row + 0.5) crossings.push_back(x_at(row + 0.5));
    }
    std::ranges::sort(crossings);
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) runs.push_back({crossings[i], crossings[i + 1]});
}

std::vector<Run> pixel_runs(std::span<const Polygon> areas, Size output, int row) {
    std::vector<Run> runs, merged;
    for (const Polygon& area : areas) add_runs(area, output, row, runs);
    std::ranges::sort(runs);
    for (const Run& run : runs) {
        const Run whole{std::floor(run[0] + tolerance_px), std::ceil(run[1] - tolerance_px)};
        if (!merged.empty() && whole[0] <= merged.back()[1]) {
            merged.back()[1] = std::max(merged.back()[1], whole[1]);
        } else {
            merged.push_back(whole);
        }
    }
    return merged;
}

}  // namespace

std::vector<Box> pixels_touched(std::span<const Polygon> areas, Size output) {
    std::vector<Box> rectangles;
    std::vector<Run> above;
    for (int row = 0; row < output.height; ++row) {
        std::vector<Run> runs = pixel_runs(areas, output, row);
        const auto y = static_cast<float>(row);
        if (runs != above)
            std::ranges::transform(runs, std::back_inserter(rectangles), [&](const Run& run) {
                return Box{static_cast<float>(run[0]), y, static_cast<float>(run[1]), y};
            });
        for (Box& rectangle : std::span(rectangles).last(runs.size())) rectangle.y1 = y + 1;
        above = std::move(runs);
    }
    return rectangles;
}

}  // namespace followspot
