#include "show/surfaces.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "show/pin.h"

namespace followspot {
namespace {

constexpr std::size_t most_surfaces = 64;

const NamedSurface* find_surface(std::span<const NamedSurface> surfaces, std::string_view name) {
    const auto found = std::ranges::find(surfaces, lower_case(trimmed(name)),
                                         [](const NamedSurface& surface) { return lower_case(surface.name); });
    return found != surfaces.end() ? &*found : nullptr;
}

std::array<Vec3, 4> corners_of(const std::string& shape) {
    constexpr double farthest_m = 1000, least_side_m = 0.01;
    const bool is_floor = shape.starts_with("floor "), is_wall = shape.starts_with("wall ");
    std::vector<double> n;
    for (const std::string& item : items_of(shape.substr(shape.find(' ') + 1)))
        n.push_back(parse_number(item).value_or(NAN));
    if (n.size() != (is_floor ? 4 : 6) || !(is_floor || is_wall) ||
        !std::ranges::all_of(n, [](double number) { return std::abs(number) <= farthest_m; }))
        fail("give floor X0,Y0,X1,Y1 or wall X0,Y0,X1,Y1,BOTTOM,TOP, in metres");
    using Corners = std::array<Vec3, 4>;
    const Corners corners =
        is_floor ? Corners{{{n[0], n[3], 0}, {n[2], n[3], 0}, {n[2], n[1], 0}, {n[0], n[1], 0}}}
                 : Corners{{{n[0], n[1], n[5]}, {n[2], n[3], n[5]}, {n[2], n[3], n[4]}, {n[0], n[1], n[4]}}};
    if (std::min((corners[1] - corners[0]).length(), (corners[2] - corners[1]).length()) < least_side_m)
        fail("it has no width, or no height");
    return corners;
}

/// Empty if they cannot be drawn.
std::string corners_in(const PinholeModel& projector, const NamedSurface& surface) {
    // A pin is flat, so it cannot follow a lens's distortion.
    const PinholeModel lens = projector.resized({1, 1});
    std::vector<double> numbers;
    for (const Vec3 corner : surface.corners) {
        const Vec3 away = corner - lens.position;
        const double depth = away.dot(lens.forward);
        if (depth <= 0) return "";
        numbers.push_back(lens.centre.x + lens.focal.x * away.dot(lens.right) / depth);
        numbers.push_back(lens.centre.y + lens.focal.y * away.dot(lens.down) / depth);
    }
    try {
        pinned_corners(value_text(numbers));
        return value_text(numbers);
    } catch (const Error&) {
        return "";
    }
}

bool has_surface(const Layer& layer) {
    return layer.shape == "pin" && !layer.surface.empty();
}

}  // namespace

std::vector<NamedSurface> parse_surfaces(std::string_view surfaces) {
    std::vector<NamedSurface> all;
    for (const std::string& entry : entries_of(surfaces)) {
        if (all.size() == most_surfaces) fail("there are more than ", most_surfaces, " surfaces");
        const std::size_t colon = entry.find(':');
        const std::string name(trimmed(std::string_view(entry).substr(0, colon)));
        if (colon == std::string::npos || name.empty()) fail(excerpt(entry), " needs a name and a colon before it");
        if (find_surface(all, name) != nullptr) fail("two surfaces are named ", excerpt(name));
        const std::string shape = lower_case(trimmed(std::string_view(entry).substr(colon + 1)));
        all.push_back({name, about(excerpt(name), [&] { return corners_of(shape); })});
    }
    return all;
}

void pin_to_surfaces(std::span<Look> looks, std::span<const NamedSurface> surfaces, const PinholeModel* projector) {
    for (Look& look : looks) {
        for (Layer& layer : look.layers) {
            if (!has_surface(layer)) continue;
            const NamedSurface* surface = find_surface(surfaces, layer.surface);
            layer.corners = surface != nullptr && projector != nullptr ? corners_in(*projector, *surface) : "";
            layer.enabled = layer.enabled && !layer.corners.empty();
        }
    }
}

std::vector<std::string> surface_problems(std::span<const Look> looks, std::span<const NamedSurface> surfaces) {
    std::vector<std::string> problems;
    for (const Look& look : looks) {
        for (const Layer& layer : look.layers) {
            if (has_surface(layer) && find_surface(surfaces, layer.surface) == nullptr)
                problems.push_back(
                    text("look ", excerpt(look.name), ": venue.surfaces has no ", excerpt(layer.surface)));
        }
    }
    return problems;
}

}  // namespace followspot
