#include "detect/props/flat_features.h"

#include <algorithm>
#include <numbers>
#include <opencv2/calib3d.hpp>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "detect/props/flat_light.h"

namespace followspot::flat {
namespace {

Homography rotation(double radians) {
    return {std::cos(radians), -std::sin(radians), 0, std::sin(radians), std::cos(radians), 0, 0, 0, 1};
}

/// SIFT's threshold is absolute. Against the brightness nearby, a prop in the shade has as many keypoints as a lit one.
cv::Mat evenly_lit(const cv::Mat& grey) {
    constexpr double dark = 8;
    cv::Mat brightness, result;
    cv::blur(grey, brightness, {41, 41});
    cv::divide(grey, grey + brightness + dark, result, 255, CV_8U);
    return result;
}

void add_features(Features& features, const cv::Mat& grey, const cv::Mat& mask, int most, const Homography& to_result) {
    constexpr double least_contrast = 0.015;
    std::vector<cv::KeyPoint> points;
    cv::Mat descriptors;
    cv::SIFT::create(most, 3, least_contrast)->detectAndCompute(evenly_lit(grey), mask, points, descriptors);
    // RootSIFT, in which a few strong gradients count for less.
    for (int i = 0; i < descriptors.rows; ++i) {
        cv::Mat row = descriptors.row(i);
        cv::sqrt(row / (cv::sum(row)[0] + 1), row);
    }
    features.descriptors.push_back(descriptors);
    for (const cv::KeyPoint& point : points)
        features.frames.push_back(to_result * translation({point.pt.x + 0.25, point.pt.y + 0.25}) *
                                  rotation(point.angle * std::numbers::pi / 180) * scaling(point.size, point.size));
}

/// A taught keypoint and one in the frame. Each has a size and a direction, so one pair places the whole prop.
struct Pair {
    Vec2 from, to;
    Homography place;
    double ratio = 0;  ///< Of its distance to that of the next best.
};

std::vector<Pair> matching_pairs(const Features& taught, const Features& seen) {
    constexpr double most_ratio = 0.88;
    constexpr std::size_t most_pairs = 300;
    std::vector<std::vector<cv::DMatch>> nearest;
    cv::BFMatcher(cv::NORM_L2).knnMatch(taught.descriptors, seen.descriptors, nearest, 2);
    std::vector<Pair> pairs;
    for (const std::vector<cv::DMatch>& two : nearest) {
        if (two.size() < 2 || !(two[0].distance < most_ratio * two[1].distance)) continue;
        const Homography &from = taught.frames[two[0].queryIdx], &to = seen.frames[two[0].trainIdx];
        pairs.push_back({map(from, {}), map(to, {}), to * from.inv(), two[0].distance / two[1].distance});
    }
    std::ranges::sort(pairs, {}, &Pair::ratio);
    // The tilts find many a keypoint again, and it must count only once.
    std::vector<Pair> distinct;
    for (const Pair& pair : pairs) {
        const auto is_same = [&](const Pair& other) {
            return (other.to - pair.to).length() < 1 && (other.from - pair.from).length() < 0.05;
        };
        if (distinct.size() < most_pairs && std::ranges::none_of(distinct, is_same)) distinct.push_back(pair);
    }
    return distinct;
}

bool agree(const Pair& a, const Pair& b) {
    constexpr double slack = 0.35, slack_px = 3;
    const double tolerance = slack * (a.to - b.to).length() + slack_px;
    return (map(a.place, b.from) - b.to).length() < tolerance && (map(b.place, a.from) - a.to).length() < 2 * tolerance;
}

/// With the freest kind of map that the group can bear.
Homography place_by(const Pair& leader, const std::vector<Pair>& group) {
    constexpr std::size_t least_for_affine = 4, least_for_perspective = 12;
    if (group.size() < least_for_affine) return leader.place;
    std::vector<cv::Point2f> from, to;
    for (const Pair& pair : group) {
        from.emplace_back(pair.from.x, pair.from.y);
        to.emplace_back(pair.to.x, pair.to.y);
    }
    const double tolerance_px = 0.03 * std::sqrt(std::abs(area_of(corners_of(leader.place)))) + 1;
    if (group.size() >= least_for_perspective) {
        const cv::Mat found = cv::findHomography(from, to, cv::RANSAC, tolerance_px, cv::noArray(), 300);
        if (!found.empty() && is_plausible(corners_of(found))) return found;
    }
    cv::Mat found = cv::estimateAffine2D(from, to, cv::noArray(), cv::RANSAC, tolerance_px, 200);
    if (found.empty()) return leader.place;
    found.push_back(cv::Mat(cv::Matx13d(0, 0, 1)));
    return is_plausible(corners_of(found)) ? Homography(found) : leader.place;
}

}  // namespace

Overview::Overview(const Frame& frame, const ProjectedLight& light, double prop_side_px) {
    constexpr double least_area = 480 * 320, most_area = 960 * 540, wanted_side_px = 72;
    const double area = 1.0 * frame.size.width * frame.size.height;
    const double scale = std::min(
        1.0, std::clamp(wanted_side_px / prop_side_px, std::sqrt(least_area / area), std::sqrt(most_area / area)));
    const Grid grid{{std::max(1, cvRound(frame.size.width * scale)), std::max(1, cvRound(frame.size.height * scale))}};
    const Homography whole = scaling(frame.size.width, frame.size.height);
    to_frame_ = whole * grid.to_unit();
    grey_ = grey_of(UnlitFrame(frame, light, whole, {}).rectified(whole, grid));
}

const Features& Overview::features() {
    constexpr int most = 2000;
    if (!features_) add_features(features_.emplace(), grey_, {}, most, to_frame_);
    return *features_;
}

TaughtFeatures::TaughtFeatures(const PropView& view) {
    constexpr double most_side_px = 128, margin_px = 12, tilt = 0.5;
    constexpr int tilts = 4, most_of_each = 160;
    const Vec2 taught = sides_of(view.corners);
    const Vec2 sides = taught * std::min(1.0, most_side_px / std::sqrt(taught.x * taught.y));
    for (int i = 0; i <= tilts; ++i) {
        const Homography shape =
            scaling(i < tilts ? tilt : 1, 1) * rotation(i * std::numbers::pi / tilts) * scaling(sides.x, sides.y);
        std::vector<cv::Point> outline;
        for (const Vec2 corner : corners_of(shape)) outline.emplace_back(cvRound(corner.x), cvRound(corner.y));
        const cv::Rect bounds = cv::boundingRect(outline);
        const Vec2 shift{margin_px - bounds.x, margin_px - bounds.y};
        const Homography to_unit = (translation(shift) * shape).inv();
        cv::Mat mask = cv::Mat::zeros(bounds.size() + cv::Size(2 * margin_px, 2 * margin_px), CV_8U);
        for (cv::Point& corner : outline) corner += cv::Point(cvRound(shift.x), cvRound(shift.y));
        cv::fillConvexPoly(mask, outline, 255);
        cv::Mat grey = grey_of(rectify_finely(view.picture, place_of(view.corners) * to_unit, mask.size()));
        // What is behind the prop will not be there again.
        grey.setTo(cv::mean(grey, mask), ~mask);
        cv::erode(mask, mask, {}, {-1, -1}, 2);
        add_features(features_, grey, mask, most_of_each, to_unit);
    }
}

std::vector<Homography> TaughtFeatures::candidates(Overview& overview) const {
    constexpr int most_candidates = 4;
    if (features_.frames.empty() || overview.features().frames.empty()) return {};
    std::vector<Pair> pairs = matching_pairs(features_, overview.features());
    std::vector<Homography> places;
    for (int i = 0; i < most_candidates && !pairs.empty(); ++i) {
        std::vector<double> votes;
        for (const Pair& pair : pairs) {
            double sum = 0;
            for (const Pair& other : pairs) sum += agree(pair, other) ? 1 - other.ratio : 0;
            votes.push_back(sum);
        }
        const Pair leader = pairs[std::ranges::max_element(votes) - votes.begin()];
        const auto group = std::ranges::partition(pairs, [&](const Pair& pair) { return !agree(leader, pair); });
        places.push_back(place_by(leader, {group.begin(), group.end()}));
        pairs.erase(group.begin(), group.end());
    }
    return places;
}

}  // namespace followspot::flat
