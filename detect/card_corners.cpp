#include "detect/card_corners.h"

#include <algorithm>
#include <vector>

namespace followspot {
namespace {

constexpr int probes_per_side = 24;
constexpr double least_step = 10;  // In 8-bit values, over two pixels.
constexpr double stray_px = 0.8;

double dot(Vec2 a, Vec2 b) {
    return a.x * b.x + a.y * b.y;
}
double cross(Vec2 a, Vec2 b) {
    return a.x * b.y - a.y * b.x;
}

std::optional<double> brightness(const Frame& frame, Vec2 point) {
    const double x = point.x - 0.5, y = point.y - 0.5;
    if (!(x >= 0 && y >= 0 && x < frame.size.width - 1 && y < frame.size.height - 1)) return std::nullopt;
    const auto across = [&](int row) {
        const std::uint8_t* pixel = frame.row(row) + static_cast<long>(x) * frame.channels;
        double sum = 0;
        for (int i = 0; i < frame.channels; ++i)
            sum += std::lerp(1.0 * pixel[i], 1.0 * pixel[i + frame.channels], x - std::floor(x));
        return sum / frame.channels;
    };
    return std::lerp(across(static_cast<int>(y)), across(static_cast<int>(y) + 1), y - std::floor(y));
}

struct EdgeImage {
    const Frame& frame;
    const OwnLight& own_light;

    bool light_ends_at(Vec2 point, Vec2 outward) const {
        constexpr double doubt_px = 2, least_fall = 0.1;
        return own_light && own_light(point - outward * doubt_px) - own_light(point + outward * doubt_px) > least_fall;
    }
};

/// How far along `outward` the card ends: where the image darkens most steeply, unless that is only the end of our
/// light on it and there is a further step. Content that followed its own edge would shrink as the card moves.
std::optional<double> edge_offset(const EdgeImage& image, Vec2 start, Vec2 outward, int reach) {
    std::vector<double> profile;
    for (int i = -reach - 2; i <= reach + 2; ++i) {
        const std::optional<double> value = brightness(image.frame, start + outward * i);
        if (!value && profile.empty()) return std::nullopt;
        profile.push_back(value ? *value : profile.back());
    }
    const auto drop = [&](int i) { return profile[i - 1] - profile[i + 1]; };
    int best = 2;
    for (int i = 3; i < std::ssize(profile) - 2; ++i) best = drop(i) > drop(best) ? i : best;
    if (drop(best) < least_step) return std::nullopt;
    // It must stay dark, which it does not past a joint in the floor.
    const auto is_step = [&](int i) {
        constexpr double most_left = 0.8;
        const double beyond = std::max(profile[i + 2], profile[std::min<long>(i + 3, std::ssize(profile) - 1)]);
        return drop(i) >= std::max({least_step, drop(i - 1), drop(i + 1)}) && beyond < most_left * profile[i - 1];
    };
    int inner = best - 2;
    for (int i = best + 2; i < std::ssize(profile) - 2 && drop(i) > -least_step; ++i) {
        if (!is_step(i)) continue;
        if (!image.light_ends_at(start + outward * (best - reach - 2), outward)) break;
        inner = std::max(i - 2, best + 1);
        best = i;
    }
    // The edge is where half of the light is left, and light goes roughly as the square of a value.
    const auto light = [&](int i) { return profile[std::max(i, inner)] * profile[std::max(i, inner)]; };
    const double range = light(best - 2) - light(best + 2);
    if (range <= 0) return std::nullopt;
    return best - reach - 2 +
           std::clamp((light(best - 1) + light(best) + light(best + 1) - 3 * light(best + 2)) / range - 1.5, -1.5, 1.5);
}

struct Edge {
    Vec2 point, direction;
};

/// Fits offset = a + b * position to the points that agree, so that a hand or a ball over the edge does not count.
std::optional<Edge> find_edge(const EdgeImage& image, Vec2 from, Vec2 to, Vec2 centre, int reach) {
    const double length = (to - from).length();
    if (!(length > 8 && length < max_image_side)) return std::nullopt;
    const Vec2 along = (to - from) * (1 / length), normal{along.y, -along.x},
               outward = normal * (dot(normal, from - centre) > 0 ? 1 : -1);
    std::vector<Vec2> found;
    for (int i = 0; i < probes_per_side; ++i) {
        const double position = length * (0.12 + 0.76 * i / (probes_per_side - 1));
        if (const auto offset = edge_offset(image, from + along * position, outward, reach))
            found.push_back({position, *offset});
    }
    std::vector<Vec2> agreeing;
    for (std::size_t i = 0; i + probes_per_side / 4 < found.size(); ++i) {
        const Vec2 direction = found[i + probes_per_side / 4] - found[i];
        std::vector<Vec2> near = found;
        std::erase_if(
            near, [&](Vec2 point) { return std::abs(cross(direction, point - found[i])) > stray_px * direction.x; });
        if (near.size() > agreeing.size()) agreeing = std::move(near);
    }
    if (agreeing.size() < probes_per_side / 3) return std::nullopt;
    Vec2 mean, moments;
    for (const Vec2 point : agreeing) mean = mean + point * (1.0 / static_cast<double>(agreeing.size()));
    for (const Vec2 point : agreeing) moments = moments + (point - mean) * (point.x - mean.x);
    return Edge{from + along * mean.x + outward * mean.y, along + outward * (moments.y / moments.x)};
}

/// Counts the edges that it finds. A side with none stays where it is.
std::optional<Quad> refine_once(const EdgeImage& image, const Quad& rough, double reach_share, int& found) {
    const Vec2 centre = (rough[0] + rough[1] + rough[2] + rough[3]) * 0.25;
    const double reach = reach_share * (rough[0] - rough[2]).length();
    if (!(reach < max_image_side)) return std::nullopt;
    std::array<Edge, 4> edges;
    found = 0;
    for (std::size_t side = 0; side < 4; ++side) {
        const Vec2 from = rough[side], to = rough[(side + 1) % 4];
        const std::optional<Edge> edge = find_edge(image, from, to, centre, std::max(4, static_cast<int>(reach)));
        edges[side] = edge.value_or(Edge{from, to - from});
        found += edge ? 1 : 0;
    }
    Quad corners;
    for (std::size_t i = 0; i < 4; ++i) {
        const Edge &before = edges[(i + 3) % 4], &after = edges[i];
        corners[i] = after.point + after.direction * (cross(before.point - after.point, before.direction) /
                                                      cross(after.direction, before.direction));
        if (!((corners[i] - rough[i]).length() < (rough[i] - centre).length())) return std::nullopt;
    }
    return corners;
}

std::optional<Quad> refine_corners(const EdgeImage& image, const Quad& rough) {
    // A narrow search is the least easily misled, so wider ones come only when it fails. Each is confirmed up close.
    constexpr double close_share = 0.03;
    for (const double reach_share : {0.07, 0.13, 0.2}) {
        std::optional<Quad> corners = rough;
        int found = 0;
        for (const double share : {reach_share, reach_share, close_share}) {
            if (corners) corners = refine_once(image, *corners, share, found);
        }
        if (corners && found == 4) return corners;
    }
    return std::nullopt;
}

}  // namespace

std::optional<Quad> outline_of(const Observation& observation, std::size_t index, const KnownCard& known) {
    const Detection& detection = observation.detections[index];
    Quad rough;
    if (observation.keypoint_count != rough.size() || observation.class_names->at(detection.class_id) != card_class)
        return std::nullopt;
    std::ranges::transform(observation.keypoints_of(index), rough.begin(),
                           [](const Keypoint& point) { return Vec2{point.x, point.y}; });
    const EdgeImage image{observation.frame, known.own_light};
    const std::optional<Quad> followed = known.expected ? refine_corners(image, *known.expected) : std::nullopt;
    // The network's corners are the rougher, but its box says whether this is still the card.
    constexpr double least_overlap = 0.7;
    const bool agrees = followed && iou(bounds_of(*followed), detection.box) >= least_overlap;
    return agrees ? followed : refine_corners(image, rough);
}

Box bounds_of(const Quad& quad) {
    const auto [left, right] = std::ranges::minmax(quad, {}, &Vec2::x);
    const auto [top, bottom] = std::ranges::minmax(quad, {}, &Vec2::y);
    return box_around({(left.x + right.x) / 2, (top.y + bottom.y) / 2}, {right.x - left.x, bottom.y - top.y});
}

}  // namespace followspot
