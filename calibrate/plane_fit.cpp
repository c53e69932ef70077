#include "calibrate/plane_fit.h"

#include <map>
#include <opencv2/calib3d.hpp>
#include <set>

#include "core/text.h"

namespace followspot {
namespace {

constexpr std::size_t min_matches = 50;

std::vector<double> values_of(std::span<const Match> matches, const std::function<double(const Match&)>& value) {
    std::vector<double> values(matches.size());
    std::ranges::transform(matches, values.begin(), value);
    return values;
}

Vec2 median_point(std::span<const Match> matches, Vec2 Match::* image) {
    return {quantile(values_of(matches, [&](const Match& match) { return (match.*image).x; }), 0.5),
            quantile(values_of(matches, [&](const Match& match) { return (match.*image).y; }), 0.5)};
}

double median_radius_px(std::span<const Match> matches, Vec2 Match::* image) {
    const Vec2 median = median_point(matches, image);
    return quantile(values_of(matches, [&](const Match& match) { return (match.*image - median).length(); }), 0.5);
}

/// Between undistorted, normalised image coordinates. Its sign puts the points in front of the projector.
cv::Matx33d estimate_homography(std::span<const Match> matches, const PinholeModel& camera,
                                const PinholeModel& projector, double tolerance_px) {
    constexpr int ransac_iterations = 3000;
    std::vector<cv::Point2d> camera_points, projector_points;
    for (const Match& match : matches) {
        const Vec2 from = camera.ideal(match.camera), to = projector.ideal(match.projector);
        camera_points.emplace_back(from.x, from.y);
        projector_points.emplace_back(to.x, to.y);
    }
    const cv::Mat found =
        cv::findHomography(camera_points, projector_points, tolerance_px > 0 ? cv::RANSAC : 0,
                           tolerance_px / projector.focal.x, cv::noArray(), ransac_iterations, 0.9999);
    if (found.empty()) refuse("no flat surface fits the points: check that they are all on the floor");
    const cv::Matx33d matrix(found);
    const Vec2 median = camera.ideal(median_point(matches, &Match::camera));
    return matrix * (1 / (matrix * cv::Vec3d(median.x, median.y, 1))[2]);
}

int cell_of(Vec2 pixel, Size size, Size grid) {
    return std::clamp(static_cast<int>(pixel.y * grid.height / size.height), 0, grid.height - 1) * grid.width +
           std::clamp(static_cast<int>(pixel.x * grid.width / size.width), 0, grid.width - 1);
}

}  // namespace

MatchSplit::MatchSplit(const Matches& matches) : camera(matches.camera), projector(matches.projector) {
    constexpr double min_tolerance_px = 2, block_px = 8;
    for (const Match& match : matches.points) {
        const bool odd =
            (static_cast<int>(match.camera.x / block_px) + static_cast<int>(match.camera.y / block_px)) % 2 == 1;
        (odd ? training : held_out).push_back(match);
    }
    if (std::min(training.size(), held_out.size()) < min_matches)
        refuse(
            "the camera sees too little of the projection: move or zoom the camera so that the projection fills more "
            "of its image");
    training = subsample(training, 3000);
    held_out = subsample(held_out, 100000);
    // The threshold is at least one camera pixel, expressed in projector pixels.
    tolerance_px = std::max(min_tolerance_px, median_radius_px(training, &Match::projector) /
                                                  std::max(1.0, median_radius_px(training, &Match::camera)));
}

PinholeModel default_intrinsics(Size size) {
    constexpr double height_m = 3;
    const double diagonal = std::hypot(size.width, size.height);
    return {.size = size,
            .focal = {diagonal, diagonal},
            .centre = {size.width / 2.0, size.height / 2.0},
            .position = {0, 0, height_m}};
}

CalibrationModel homography_model(std::span<const Match> matches, const PinholeModel& camera, bool measured,
                                  Size projector, double tolerance_px) {
    Calibration base{camera, default_intrinsics(projector), 0, Calibration::Known::plane, measured};
    const PinholeModel& overhead = base.projector;
    base.camera.position = overhead.position;
    base.camera.right = overhead.right;
    base.camera.down = overhead.down;
    base.camera.forward = overhead.forward;
    const cv::Matx33d initial = estimate_homography(matches, camera, overhead, tolerance_px);
    const auto evaluate = [base, initial](const ParameterVector& x) {
        const cv::Matx33d matrix = initial + cv::Matx33d(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], 0);
        const auto axis = [&](int row) {
            return base.camera.right * matrix(row, 0) + base.camera.down * matrix(row, 1) +
                   base.camera.forward * matrix(row, 2);
        };
        Calibration result = base;
        result.projector.right = axis(0);
        result.projector.down = axis(1);
        result.projector.forward = axis(2);
        PinholeModel& distorted = base.camera_measured ? result.projector : result.camera;
        std::tie(distorted.k1, distorted.k2, distorted.p1, distorted.p2, distorted.k3) =
            std::tie(x[8], x[9], x[10], x[11], x[12]);
        return result;
    };
    return {evaluate, {0, 0, 0, 0, 0, 0, 0, 0, 0.05, 0.05, 3, 3, 0.03}};
}

Calibration fit_dominant_plane(const MatchSplit& split) {
    check_not_collinear(split.training, split.camera, split.projector);
    const double tolerance = split.tolerance_px;
    std::optional<Calibration> best;
    double best_score = 0;
    // A tight initial threshold separates two close planes. A loose one keeps the edges of a strongly distorted image.
    for (const double initial_factor : {1, 6}) {
        CalibrationModel model = homography_model(split.training, default_intrinsics(split.camera), false,
                                                  split.projector, initial_factor * tolerance);
        for (const double factor :
             {initial_factor, initial_factor, initial_factor, (initial_factor + 1) / 2, 1.5, 1.0, 1.0, 1.0, 1.0}) {
            const std::vector<Match> inliers = find_inliers(factor * tolerance, model.estimate(), split.training);
            if (inliers.size() >= min_matches) model.fit(subsample(inliers, factor > 1 ? 600 : inliers.size()), 2);
        }
        const Calibration found = model.estimate();
        const std::vector<Match> inliers = find_inliers(tolerance, found, split.training);
        const double score =
            static_cast<double>(inliers.size()) * (1 - std::pow(rms_error_px(found, inliers) / tolerance, 2));
        if (inliers.size() < min_matches || score <= best_score) continue;
        best = found;
        best_score = score;
    }
    if (!best)
        refuse(
            "no flat surface was found: clear the floor, keep the camera and projector still, and do not change the "
            "room's lighting");
    return *best;
}

void check_not_collinear(std::span<const Match> matches, Size camera, Size projector) {
    constexpr double min_fraction = 0.012;
    if (!(minor_axis_px(matches, &Match::camera) > min_fraction * std::min(camera.width, camera.height) &&
          minor_axis_px(matches, &Match::projector) > min_fraction * std::min(projector.width, projector.height)))
        refuse("the points are nearly in a line: spread them over a wider area of the floor");
}

void evaluate_held_out(const Calibration& calibration, const MatchSplit& split, const Surface& surface,
                       CalibrationResult& result) {
    constexpr Size map_grid{32, 24}, coverage_grid{16, 12};
    const std::vector<Match> inliers = find_inliers(split.tolerance_px, calibration, split.held_out, surface);
    result.error_px = rms_error_px(calibration, inliers, surface);
    result.inlier_share = static_cast<double>(inliers.size()) / static_cast<double>(split.held_out.size());
    std::set<int> covered;
    for (const Match& match : inliers) covered.insert(cell_of(match.projector, split.projector, coverage_grid));
    result.coverage = static_cast<double>(covered.size()) / (coverage_grid.width * coverage_grid.height);

    std::map<int, std::vector<double>> errors_by_cell;
    for (const Match& match : split.held_out)
        errors_by_cell[cell_of(match.camera, split.camera, map_grid)].push_back(
            reprojection_error_px(calibration, match, surface));
    const Vec2 cell{1.0 / map_grid.width, 1.0 / map_grid.height};
    result.map.clear();
    for (const auto& [index, values] : errors_by_cell) {
        const auto [row, column] = std::div(index, map_grid.width);
        const double error_px = quantile(values, 0.5);
        result.map.push_back({box_around({(column + 0.5) * cell.x, (row + 0.5) * cell.y}, cell), error_px,
                              error_px <= split.tolerance_px});
    }
}

std::string fit_summary(const CalibrationResult& result) {
    return text(fixed(result.error_px, 2), " px over ", percent(result.coverage), " of the projection");
}

}  // namespace followspot
