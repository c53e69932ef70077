#include "world/pattern.h"

#include <algorithm>

namespace followspot {
namespace {

/// These return halves of white.
int mark_value(const Pattern& pattern, int index, int x, int y, int radius) {
    const int dx = std::abs(x - pattern.marks[index][0]), dy = std::abs(y - pattern.marks[index][1]);
    const int squared = dx * dx + dy * dy, line = radius / 16, ring = 2 * radius;
    if (pattern.kind == Pattern::Kind::spots) return squared <= radius * radius ? 2 : 0;
    const bool on_cross = std::min(dx, dy) <= line && std::max(dx, dy) <= ring;
    const bool on_ring = squared >= ring * ring && squared <= (ring + 2 * line + 2) * (ring + 2 * line + 2);
    if (index == pattern.highlighted) return on_cross || on_ring ? 2 : 0;
    if (!on_cross) return 0;
    return pattern.highlighted < 0 ? 2 : 1;
}

int shape_value(const Pattern& pattern, int x, int y, Size output) {
    using enum Pattern::Kind;
    if (pattern.kind == flat) return 2;
    if (pattern.kind == columns || pattern.kind == rows) {
        const int place = pattern.kind == columns ? x : y;
        return 2 * ((place ^ place >> 1) >> pattern.bit & 1);
    }
    const int radius = mark_radius(output);
    if (pattern.kind == grid) {
        const int cell = 4 * radius, edge = std::min({x, y, output.width - 1 - x, output.height - 1 - y});
        return edge < 2 || (x - output.width / 2) % cell == 0 || (y - output.height / 2) % cell == 0 ? 2 : 0;
    }
    int value = 0;
    for (int index = 0; pattern.kind != none && index < std::min(pattern.mark_count, Pattern::max_marks); ++index)
        value = std::max(value, mark_value(pattern, index, x, y, radius));
    return value;
}

}  // namespace

int mark_radius(Size output) {
    return std::max(3, std::min(output.width, output.height) / 40);
}

std::uint8_t Pattern::value_at(int x, int y, Size output) const {
    const int halves = shape_value(*this, x, y, output);
    return static_cast<std::uint8_t>((inverse ? 2 - halves : halves) * white() / 2);
}

}  // namespace followspot
