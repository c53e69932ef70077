#include "calibrate/plane_fit.h"

#include <limits>
#include <map>
#include <numbers>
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
    constexpr double max_tangent = 12;
    std::vector<cv::Point2d> camera_points, projector_points;
    for (const Match& match : matches) {
        const Vec2 from = camera.ideal(match.camera), to = projector.ideal(match.projector);
        // A fisheye sees rays that no homography of the image plane can hold.
        if (from.length() > max_tangent) continue;
        camera_points.emplace_back(from.x, from.y);
        projector_points.emplace_back(to.x, to.y);
    }
    const cv::Mat found =
        camera_points.size() < 4
            ? cv::Mat()
            : cv::findHomography(camera_points, projector_points, tolerance_px > 0 ? cv::RANSAC : 0,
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

/// The model whose first eight parameters correct a homography. `distort` applies the others to the lenses.
CalibrationModel plane_model(std::span<const Match> matches, const PinholeModel& camera, bool measured, Size projector,
                             double tolerance_px, const std::vector<double>& lens_priors,
                             const std::function<void(Calibration&, const double*)>& distort) {
    Calibration base{camera, default_intrinsics(projector), 0, Calibration::Known::plane, measured};
    const PinholeModel& overhead = base.projector;
    base.camera.position = overhead.position;
    base.camera.right = overhead.right;
    base.camera.down = overhead.down;
    base.camera.forward = overhead.forward;
    const cv::Matx33d initial = estimate_homography(matches, camera, overhead, tolerance_px);
    const auto evaluate = [base, initial, distort](const ParameterVector& x) {
        const cv::Matx33d matrix = initial + cv::Matx33d(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], 0);
        const auto axis = [&](int row) {
            return base.camera.right * matrix(row, 0) + base.camera.down * matrix(row, 1) +
                   base.camera.forward * matrix(row, 2);
        };
        Calibration result = base;
        result.projector.right = axis(0);
        result.projector.down = axis(1);
        result.projector.forward = axis(2);
        distort(result, &x[8]);
        return result;
    };
    std::vector<double> priors(8);
    priors.insert(priors.end(), lens_priors.begin(), lens_priors.end());
    return {evaluate, priors};
}

/// Counts the inliers, each the less the larger its error.
double plane_score(const Calibration& calibration, std::span<const Match> matches, double tolerance_px) {
    const std::vector<Match> inliers = find_inliers(tolerance_px, calibration, matches);
    return static_cast<double>(inliers.size()) * (1 - std::pow(rms_error_px(calibration, inliers) / tolerance_px, 2));
}

/// Fits it to its inliers again and again, with a threshold that falls to the tolerance.
Calibration tighten(CalibrationModel model, const MatchSplit& split, double initial_factor) {
    for (const double factor :
         {initial_factor, initial_factor, initial_factor, (initial_factor + 1) / 2, 1.5, 1.0, 1.0, 1.0, 1.0}) {
        const std::vector<Match> inliers = find_inliers(factor * split.tolerance_px, model.estimate(), split.training);
        if (inliers.size() >= min_matches) model.fit(subsample(inliers, factor > 1 ? 600 : inliers.size()), 2);
    }
    return model.estimate();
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
    return plane_model(matches, camera, measured, projector, tolerance_px, {0.05, 0.05, 3, 3, 0.03},
                       [](Calibration& lenses, const double* x) {
                           PinholeModel& lens = lenses.camera_measured ? lenses.projector : lenses.camera;
                           std::tie(lens.k1, lens.k2, lens.p1, lens.p2, lens.k3) =
                               std::tie(x[0], x[1], x[2], x[3], x[4]);
                       });
}

std::optional<CalibrationModel> fisheye_model(std::span<const Match> matches, Size camera, Size projector,
                                              double tolerance_px) {
    // Of the image's longer side. An image circle that only spans the shorter side makes it far more than 180.
    constexpr double narrowest_degrees = 70, growth = 1.12;
    constexpr int widths = 15;
    const auto distort = [](Calibration& lenses, const double* x) {
        PinholeModel& lens = lenses.camera;
        lens.centre = lens.centre + Vec2{x[1], x[2]} * lens.focal.x;
        lens.focal = Vec2{1, 1 + x[3]} * (lens.focal.x * std::exp(x[0]));
        std::tie(lens.k1, lens.k2, lens.k3, lenses.projector.k1) = std::tie(x[4], x[5], x[6], x[7]);
    };
    const std::vector<Match> sample = subsample(matches, 300);
    std::optional<CalibrationModel> best;
    double best_score = -std::numeric_limits<double>::infinity();
    for (int step = 0; step < widths; ++step) {
        const double radians = narrowest_degrees * std::pow(growth, step) * std::numbers::pi / 180;
        PinholeModel lens = default_intrinsics(camera);
        lens.fisheye = true;
        lens.focal = Vec2{1, 1} * (std::max(camera.width, camera.height) / radians);
        try {
            CalibrationModel model =
                plane_model(sample, lens, false, projector, tolerance_px, {0, 0.3, 0.3, 3, 1, 2, 4, 1}, distort);
            const double score = tolerance_px > 0 ? plane_score(model.estimate(), sample, tolerance_px)
                                                  : -rms_error_px(model.estimate(), sample);
            if (!(score > best_score)) continue;
            best = std::move(model);
            best_score = score;
        } catch (const Refusal&) {
            break;  // The points are behind this lens, and behind any wider one.
        }
    }
    return best && is_wide(best->estimate().camera) ? best : std::nullopt;
}

bool is_wide(const PinholeModel& fisheye) {
    // With a k1 of a third, the polynomial would be the tangent of an ordinary lens.
    constexpr double max_k1 = 0.2, min_radians = std::numbers::pi / 2;
    return fisheye.k1 < max_k1 && std::max(fisheye.size.width, fisheye.size.height) / fisheye.focal.x > min_radians;
}

Calibration fit_dominant_plane(const MatchSplit& split) {
    check_not_collinear(split.training, split.camera, split.projector);
    // A tight initial threshold separates two close planes. A loose one keeps the edges of a strongly distorted image.
    constexpr double tight = 1, loose = 6, fisheye_handicap = 0.99;
    const double tolerance = split.tolerance_px;
    std::optional<Calibration> best;
    double best_score = 0;
    const auto consider = [&](const Calibration& found) {
        const double score =
            plane_score(found, split.training, tolerance) * (found.camera.fisheye ? fisheye_handicap : 1);
        if (find_inliers(tolerance, found, split.training).size() < min_matches || score <= best_score) return;
        best = found;
        best_score = score;
    };
    for (const double factor : {tight, loose}) {
        consider(tighten(homography_model(split.training, default_intrinsics(split.camera), false, split.projector,
                                          factor * tolerance),
                         split, factor));
        if (const auto fisheye = fisheye_model(split.training, split.camera, split.projector, factor * tolerance)) {
            if (const Calibration found = tighten(*fisheye, split, factor); is_wide(found.camera)) consider(found);
        }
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
