#include <algorithm>
#include <numbers>
#include <opencv2/calib3d.hpp>

#include "detect/props/tag_finder.h"

namespace followspot {
namespace {

/// One tag's corners on the prop and in the image.
struct Correspondence {
    int id;
    Quad on_prop, seen;
};

/// The homography from the prop to the image.
std::optional<cv::Matx33d> fit(std::span<const Correspondence> tags) {
    std::vector<cv::Point2d> on_prop, seen;
    for (const Correspondence& tag : tags) {
        for (const Vec2 corner : tag.on_prop) on_prop.emplace_back(corner.x, corner.y);
        for (const Vec2 corner : tag.seen) seen.emplace_back(corner.x, corner.y);
    }
    const cv::Mat homography = cv::findHomography(on_prop, seen);
    if (homography.empty()) return std::nullopt;
    const cv::Matx33d map = homography;
    return map * (map * cv::Vec3d(on_prop[0].x, on_prop[0].y, 1))[2];
}

/// Nothing if the point lies beyond the plane's horizon.
std::optional<Vec2> mapped(const cv::Matx33d& homography, Vec2 point) {
    const cv::Vec3d image = homography * cv::Vec3d(point.x, point.y, 1);
    return image[2] > 0 ? std::optional(Vec2{image[0] / image[2], image[1] / image[2]}) : std::nullopt;
}

/// The tags that lie about where `seed` says that they should, and so are not spare copies somewhere else.
std::vector<Correspondence> agreeing_with(const Correspondence& seed, std::span<const Correspondence> all) {
    constexpr double leeway = 0.25;
    std::vector<Correspondence> group{seed};
    const std::optional<cv::Matx33d> homography = fit(group);
    if (!homography) return {};
    for (const Correspondence& other : all) {
        if (std::ranges::count(group, other.id, &Correspondence::id) > 0) continue;
        const std::optional<Vec2> expected = mapped(*homography, other.on_prop[0]);
        if (expected && (*expected - other.seen[0]).length() < leeway * (other.seen[0] - seed.seen[0]).length())
            group.push_back(other);
    }
    return group;
}

}  // namespace

Quad corners_on_prop(const PropTag& tag) {
    const double angle = tag.turn_degrees * std::numbers::pi / 180;
    const Vec2 right = Vec2{std::cos(angle), std::sin(angle)} * (tag.side_m / 2), down{-right.y, right.x};
    return {tag.centre_m - right - down, tag.centre_m + right - down, tag.centre_m + right + down,
            tag.centre_m - right + down};
}

std::optional<Quad> prop_corners(const Prop& prop, std::span<const FoundTag> found) {
    std::vector<Correspondence> all, best;
    for (const FoundTag& tag : found) {
        const auto own = std::ranges::find(prop.tags, tag.id, &PropTag::id);
        if (own != prop.tags.end()) all.push_back({tag.id, corners_on_prop(*own), tag.corners});
    }
    for (std::size_t seed = 0; seed < all.size() && best.size() < all.size(); ++seed) {
        std::vector<Correspondence> group = agreeing_with(all[seed], all);
        if (group.size() > best.size()) best = std::move(group);
    }
    const std::optional<cv::Matx33d> homography = best.empty() ? std::nullopt : fit(best);
    if (!homography) return std::nullopt;
    Quad corners{{{0, 0}, {prop.size_m.x, 0}, prop.size_m, {0, prop.size_m.y}}};
    for (Vec2& corner : corners) {
        const std::optional<Vec2> seen = mapped(*homography, corner);
        if (!seen) return std::nullopt;
        corner = *seen;
    }
    return corners;
}

}  // namespace followspot
