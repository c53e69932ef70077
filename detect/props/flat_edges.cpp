#include "detect/props/flat_edges.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace followspot::flat {
namespace {

constexpr int probes_per_side = 16;

/// A step in one probe's profile.
struct Step {
    int probe = 0;
    double along = 0;   ///< From 0 to 1.
    double offset = 0;  ///< Outward.
    double weight = 0;
    bool is_darker_outside = false;
};

/// A side of the grid's inner rectangle.
struct Side {
    Vec2 from, to, outward;

    Vec2 at(double along, double offset) const { return from + (to - from) * along + outward * offset; }
};

/// Each step runs for as long as the profile keeps changing, so a blurred edge is found at its middle.
void add_steps(std::vector<Step>& steps, const std::vector<cv::Vec3f>& profile, const cv::Vec3f& colour, Step step) {
    constexpr double least_contrast = 0.08, full_contrast = 0.2, least_levels = 7, tail = 0.25;
    const int last = static_cast<int>(profile.size()) - 1;
    const double level = cv::norm(colour);
    for (int i = 1; i + 1 < last; ++i) {
        const cv::Vec3f change = profile[i + 1] - profile[i];
        const auto slope = [&](int at) { return (profile[at + 1] - profile[at]).dot(change); };
        const float peak = slope(i);
        if (peak < least_levels || slope(i - 1) > peak || slope(i + 1) >= peak) continue;
        int inner = i, outer = i + 1;
        while (inner > 0 && slope(inner - 1) > tail * peak) --inner;
        while (outer < last && slope(outer) > tail * peak) ++outer;
        inner = std::max(inner - 1, 0);
        outer = std::min(outer + 1, last);
        const double contrast = cv::norm(profile[outer] - profile[inner]);
        if (contrast < std::max(least_contrast * level, least_levels) || !is_like(profile[inner], colour)) continue;
        // Blur mixes light, which goes roughly as the square of a value.
        const auto light = [&](int at) { return profile[at].mul(profile[at]); };
        const cv::Vec3f range = light(inner) - light(outer);
        double covered = 0;
        for (int at = inner; at <= outer; ++at)
            covered += std::clamp((light(at) - light(outer)).dot(range) / (range.dot(range) + 1), 0.0F, 1.0F);
        step.offset = inner + covered - (last + 1) / 2.0;
        // A pale thing just behind the board has a stronger edge than the board has against it.
        const double likeness = 1 - 2 * cv::norm(profile[inner] - colour) / (level + least_levels);
        step.weight = std::min(contrast / (full_contrast * level), 1.0) * std::max(likeness, 0.1);
        step.is_darker_outside = range[0] + range[1] + range[2] > 0;
        steps.push_back(step);
    }
}

std::vector<Step> steps_along(const Side& side, const cv::Mat3f& seen, const Grid& grid, const cv::Vec3f& colour) {
    constexpr double corner_share = 0.05;
    constexpr int width = 3;
    const Vec2 margin{1.0 * grid.margin, 1.0 * grid.margin};
    const cv::Point outward(cvRound(side.outward.x), cvRound(side.outward.y)), sideways(-outward.y, outward.x);
    const double length = (side.to - side.from).length();
    const int reach = std::min(grid.margin, outward.x != 0 ? grid.inner.width : grid.inner.height);
    std::vector<Step> steps;
    std::vector<cv::Vec3f> profile(2L * reach);
    for (int probe = 0; probe < probes_per_side; ++probe) {
        const double share = std::lerp(corner_share, 1 - corner_share, probe / (probes_per_side - 1.0));
        const double along = (std::floor(share * length) + 0.5) / length;
        const Vec2 first = side.at(along, 0.5 - reach) + margin;
        cv::Point at(cvFloor(first.x), cvFloor(first.y));
        for (cv::Vec3f& value : profile) {
            value = (seen(at - sideways) + seen(at) + seen(at + sideways)) / width;
            at += outward;
        }
        add_steps(steps, profile, colour, {probe, along});
    }
    return steps;
}

/// The steps, one to a probe, on the line that has the most. A hand over the edge is off that line.
std::vector<Step> straightest(const std::vector<Step>& steps, double length, int reach) {
    constexpr double tolerance_px = 0.9, most_slope = 0.45, far_discount = 0.25;
    std::vector<Step> best, near;
    double best_score = 0;
    for (const Step& a : steps) {
        for (const Step& b : steps) {
            const int apart = b.probe - a.probe;
            if (apart != probes_per_side / 4 && apart != probes_per_side / 2) continue;
            const double rise = (b.offset - a.offset) / (b.along - a.along);
            if (std::abs(rise) > most_slope * length) continue;
            near.clear();
            double score = 0;
            for (const Step& step : steps) {
                const double error = (step.offset - a.offset - rise * (step.along - a.along)) / tolerance_px;
                if (std::abs(error) >= 1 || (!near.empty() && near.back().probe == step.probe)) continue;
                near.push_back(step);
                score += step.weight * (1 - error * error / 2) * (1 - far_discount * std::abs(step.offset) / reach);
            }
            if (score > best_score) std::tie(best, best_score) = std::pair(near, score);
        }
    }
    return best;
}

/// By least squares, the line's offsets at the side's two ends.
Vec2 ends_of(const std::vector<Step>& steps) {
    Vec2 mean, moments;
    for (const Step& step : steps) mean = mean + Vec2{step.along, step.offset} * (1.0 / std::ssize(steps));
    for (const Step& step : steps) moments = moments + (Vec2{step.along, step.offset} - mean) * (step.along - mean.x);
    const double rise = moments.y / moments.x;
    return {mean.y - rise * mean.x, mean.y + rise * (1 - mean.x)};
}

bool is_overhung(const std::vector<Step>& line, const std::vector<Step>& all) {
    constexpr int least_probes = 3;
    const Vec2 ends = ends_of(line);
    const auto overhangs = [&](const Step& step) {
        return step.offset > std::lerp(ends.x, ends.y, step.along) + 1 &&
               std::ranges::find(line, step.probe, &Step::probe) == line.end();
    };
    return std::ranges::count_if(all, overhangs) >= least_probes;
}

std::array<Side, 4> sides_around(cv::Size size) {
    const auto [a, b, c, d] = corners_of(scaling(size.width, size.height));
    return {{{a, b, {0, -1}}, {b, c, {1, 0}}, {c, d, {0, 1}}, {d, a, {-1, 0}}}};
}

std::optional<Quad> quad_around(const std::vector<cv::Point>& contour) {
    constexpr double least_fill = 0.75;
    std::vector<cv::Point> hull;
    cv::convexHull(contour, hull);
    // Corners are dropped, the least significant first.
    while (hull.size() > 4) {
        const auto ear = [&](std::size_t i) {
            return std::abs(
                (hull[(i + 1) % hull.size()] - hull[i]).cross(hull[(i + hull.size() - 1) % hull.size()] - hull[i]));
        };
        std::size_t least = 0;
        for (std::size_t i = 1; i < hull.size(); ++i) least = ear(i) < ear(least) ? i : least;
        hull.erase(hull.begin() + static_cast<std::ptrdiff_t>(least));
    }
    if (hull.size() < 4) return std::nullopt;
    Quad quad;
    std::ranges::transform(hull, quad.begin(), [](cv::Point p) { return Vec2{p.x + 0.5, p.y + 0.5}; });
    if (area_of(quad) < 0) std::ranges::reverse(quad);
    const double fill = cv::contourArea(contour) / area_of(quad);
    if (!is_plausible(quad) || fill < least_fill || fill > 1 / least_fill) return std::nullopt;
    return quad;
}

}  // namespace

bool is_like(const cv::Vec3f& seen, const cv::Vec3f& colour) {
    constexpr float most_shading = 0.25F, most_tint = 0.1F;
    const float level = colour.dot(colour) + 1, shading = seen.dot(colour) / level;
    const cv::Vec3f tint = seen - colour * shading;
    constexpr float noise = 50;
    return std::abs(shading - 1) < most_shading && tint.dot(tint) < most_tint * most_tint * level + noise;
}

double Outline::share(std::size_t side) const {
    return static_cast<double>(sides[side].size()) / probes_per_side;
}

int Outline::sides_over(double least_share) const {
    int count = 0;
    for (std::size_t side = 0; side < 4; ++side) count += share(side) > least_share ? 1 : 0;
    return count;
}

Outline find_outline(const cv::Mat3f& seen, const Grid& grid, const cv::Vec3f& colour, const Homography& place,
                     Size frame_size) {
    constexpr std::size_t least_steps = probes_per_side / 4 + 1;
    const Homography to_frame = place * Grid{grid.inner}.to_unit();
    Outline outline;
    double count = 0, lighter = 0;
    for (std::size_t i = 0; i < 4; ++i) {
        const Side side = sides_around(grid.inner)[i];
        std::vector<Step> steps = steps_along(side, seen, grid, colour);
        // Where the camera's view ends is no edge.
        std::erase_if(steps, [&](const Step& step) {
            return !is_inside(frame_size, map(to_frame, side.at(step.along, step.offset + 2)));
        });
        const std::vector<Step> line = straightest(steps, (side.to - side.from).length(), grid.margin);
        if (line.size() < least_steps) continue;
        outline.is_overhung[i] = is_overhung(line, steps);
        for (const Step& step : line) {
            outline.sides[i].push_back(map(to_frame, side.at(step.along, step.offset)));
            lighter += step.is_darker_outside ? 1 : 0;
            ++count;
        }
    }
    outline.lighter_share = lighter / std::max(count, 1.0);
    return outline;
}

std::optional<Homography> fit_outline(const Outline& outline, const Homography& expected) {
    constexpr int length = 80;
    if (outline.sides_over(0) < 3) return std::nullopt;
    const Grid grid{{length, length}};
    const Homography to_grid = (expected * grid.to_unit()).inv();
    const std::array<Side, 4> sides = sides_around(grid.inner);
    std::vector<PatchMatch> matches;
    std::array<std::optional<Vec2>, 4> ends;
    for (std::size_t i = 0; i < 4; ++i) {
        const cv::Vec2d normal(sides[i].outward.x, sides[i].outward.y);
        std::vector<Step> steps;
        for (const Vec2 point : outline.sides[i]) {
            const Vec2 at = map(to_grid, point), from_start = at - sides[i].from;
            steps.push_back({.along = cross(sides[i].outward, from_start) / length,
                             .offset = normal.dot({from_start.x, from_start.y})});
            matches.push_back({{}, at, normal * normal.t(), 1});
        }
        if (!steps.empty()) ends[i] = ends_of(steps);
    }
    // A side that is hidden is taken to move with the one opposite.
    const auto line = [&](std::size_t i) {
        const Vec2 opposite = ends[(i + 2) % 4].value_or(Vec2{}),
                   end = ends[i].value_or(Vec2{-opposite.y, -opposite.x});
        return std::pair(sides[i].at(0, end.x), sides[i].at(1, end.y) - sides[i].at(0, end.x));
    };
    Quad corners;
    for (std::size_t i = 0; i < 4; ++i) {
        const auto [before, before_direction] = line((i + 3) % 4);
        const auto [after, direction] = line(i);
        corners[i] = after + direction * (cross(before - after, before_direction) / cross(direction, before_direction));
    }
    if (!is_plausible(corners)) return std::nullopt;
    Homography motion = grid.to_unit() * place_of(corners);
    // Short pieces of edge fix their lines poorly, and need the help of what was expected.
    if (outline.sides_over(0.6) < 4) {
        const Homography rough = place_of(corners) * grid.to_unit(), back = rough.inv();
        for (std::size_t i = 0, k = 0; i < 4; ++i) {
            for (std::size_t j = 0; j < outline.sides[i].size(); ++j, ++k) {
                const double along = cross(sides[i].outward, map(back, matches[k].to) - sides[i].from) / length;
                matches[k].from = sides[i].at(along, 0);
            }
        }
        constexpr double freedom = 3;
        motion = refine_motion(matches, grid.inner, freedom, rough).motion;
    }
    corners = corners_of(expected * motion);
    return is_plausible(corners) ? std::optional(place_of(corners)) : std::nullopt;
}

std::vector<Quad> plain_quads(const cv::Mat& grey) {
    constexpr double dark = 20, least_area_px = 150;
    cv::Mat smooth, range;
    cv::GaussianBlur(grey, smooth, {}, 0.8);
    cv::morphologyEx(smooth, range, cv::MORPH_GRADIENT, cv::Mat());
    range /= smooth + dark;
    std::vector<Quad> quads;
    for (const double most_range : {0.03, 0.06, 0.12}) {
        cv::Mat plain = range < most_range;
        // Cuts the threads by which a board hangs together with a wall of its own brightness.
        cv::morphologyEx(plain, plain, cv::MORPH_OPEN, cv::Mat());
        std::vector<std::vector<cv::Point>> contours;
        std::vector<cv::Vec4i> nesting;
        cv::findContours(plain, contours, nesting, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
        for (std::size_t i = 0; i < contours.size(); ++i) {
            const bool is_hole = nesting[i][3] >= 0;
            if (is_hole || cv::contourArea(contours[i]) < least_area_px) continue;
            if (const std::optional<Quad> quad = quad_around(contours[i])) quads.push_back(*quad);
        }
    }
    return quads;
}

}  // namespace followspot::flat
