#include "world/common_view.h"

#include <algorithm>

namespace followspot {
namespace {

/// With a picture from (0, 0) to (1, 1).
using Lenses = std::vector<PinholeModel>;

constexpr Vec2 middle{0.5, 0.5};

/// Places round the edge of a picture.
std::vector<Vec2> outline() {
    constexpr int steps = 4;
    std::vector<Vec2> places;
    for (int step = 0; step < steps; ++step) {
        const double along = 1.0 * step / steps;
        places.insert(places.end(), {{along, 0}, {1, along}, {1 - along, 1}, {0, 1 - along}});
    }
    return places;
}

bool lights_only_floor(const PinholeModel& lens) {
    return std::ranges::all_of(outline(), [&](Vec2 place) { return lens.ray(place).z * lens.position.z < 0; });
}

/// The wall that most are aimed at, or else the floor. Beams that pass over the floor and meet no known wall must still
/// lie side by side, so one is assumed.
Surface landing_plane(const Lenses& lenses, std::span<const Wall> walls, const PinholeModel& view) {
    constexpr double assumed_throw_m = 8;
    const auto aimed_at = [&](const Wall& wall) {
        return std::ranges::count_if(
            lenses, [&](const PinholeModel& lens) { return wall.is_hit(lens.position, lens.ray(middle)); });
    };
    const auto wall = std::ranges::max_element(walls, {}, aimed_at);
    if (wall != walls.end() && 2 * aimed_at(*wall) > std::ssize(lenses)) return wall->plane();
    if (2 * std::ranges::count_if(lenses, lights_only_floor) >= std::ssize(lenses)) return {};
    return {view.forward, view.forward.dot(view.position) + assumed_throw_m};
}

/// Its pixels are places at a distance of one.
PinholeModel lens_among(const Lenses& lenses) {
    const PinholeModel& first = lenses.front();
    PinholeModel view{.size = {1, 1}, .focal = {1, 1}};
    Vec3 ahead;
    for (const PinholeModel& lens : lenses) {
        view.position = view.position + lens.position * (1 / static_cast<double>(lenses.size()));
        ahead = ahead + lens.ray(middle);
    }
    // Projectors that stand back to back have no direction in common.
    if (ahead.length() < 0.1) ahead = first.ray(middle);
    view.aim_at(view.position + ahead, first.ray({0.5, 0}) - first.ray({0.5, 1}));
    const bool is_mirrored = view.right.dot(first.ray({1, 0.5}) - first.ray({0, 0.5})) < 0;
    if (is_mirrored) view.right = view.right * -1;
    return view;
}

}  // namespace

Surface Wall::plane() const {
    const Vec3 normal = along.cross(up).unit();
    return {normal, normal.dot(corner)};
}

bool Wall::is_hit(Vec3 origin, Vec3 ray) const {
    const auto [normal, offset_m] = plane();
    const double distance = (offset_m - normal.dot(origin)) / normal.dot(ray);
    const Vec3 from_corner = origin + ray * distance - corner;
    return distance > 0 &&
           Box{0, 0, 1, 1}.contains({from_corner.dot(along) / along.dot(along), from_corner.dot(up) / up.dot(up)});
}

CommonView view_over(std::span<const std::optional<PinholeModel>> projectors, std::span<const Wall> walls) {
    // A beam that grazes the plane would leave too few cells for the rest. The margin leaves room for a trim.
    constexpr double widest = 6, narrowest = 0.01, margin = 1.02;
    CommonView view{.is_fitted = true};
    Lenses lenses;
    int rows = 1;
    for (std::size_t index = 0; index < projectors.size(); ++index) {
        const std::optional<PinholeModel>& projector = projectors[index];
        if (!projector) continue;
        view.projectors.set(index);
        lenses.push_back(projector->resized({1, 1}));
        rows = std::max(rows, projector->size.height);
    }
    view.lens = lens_among(lenses);
    view.plane = landing_plane(lenses, walls, view.lens);
    Vec2 low{widest, widest}, high{-widest, -widest};
    for (const PinholeModel& lens : lenses) {
        for (const Vec2 place : outline()) {
            const Vec2 seen = transfer(lens, view.lens, place, view.plane);
            low = {std::clamp(seen.x, -widest, low.x), std::clamp(seen.y, -widest, low.y)};
            high = {std::clamp(seen.x, high.x, widest), std::clamp(seen.y, high.y, widest)};
        }
    }
    const Vec2 sides = Vec2{std::max(high.x - low.x, narrowest), std::max(high.y - low.y, narrowest)} * margin;
    const Vec2 centre = (low + high) * 0.5;
    view.lens.focal = {1 / sides.x, 1 / sides.y};
    view.lens.centre = middle - Vec2{centre.x / sides.x, centre.y / sides.y};
    const double px_per_unit = rows / std::min(sides.x, sides.y);
    view.size = {static_cast<int>(std::lround(sides.x * px_per_unit)),
                 static_cast<int>(std::lround(sides.y * px_per_unit))};
    return view;
}

LightSource light_source(const Venue& venue, const CommonView& view, Vec3 point) {
    // Outside all beams the nearest counts most.
    constexpr double outside_weight = 1e-6;
    LightSource source;
    double sum = 0, most = 0;
    for (std::size_t index = 0; index < venue.projectors.size(); ++index) {
        if (!view.projectors[index] || venue.beams[index].brightness == 0) continue;
        const PinholeModel lens = venue.projectors[index].resized({1, 1});
        const Vec2 place = lens.project(point);
        const double inside = 16 * std::max(place.x * (1 - place.x), 0.0) * std::max(place.y * (1 - place.y), 0.0);
        const double weight = inside + outside_weight / std::pow(0.1 + (place - middle).length(), 8);
        source.position = source.position + lens.position * weight;
        sum += weight;
        if (weight <= most) continue;
        most = weight;
        source.projector = index;
    }
    source.position = sum > 0 ? source.position * (1 / sum) : view.lens.position;
    return source;
}

}  // namespace followspot
