#include "calibrate/plane_fit.h"

#include <map>
#include <opencv2/calib3d.hpp>
#include <set>

#include "core/text.h"

namespace followspot {
namespace {

constexpr std::size_t least_matches = 50;

Numbers each(std::span<const Match> matches, const std::function<double(const Match&)>& value) {
    Numbers values(matches.size());
    std::ranges::transform(matches, values.begin(), value);
    return values;
}

Vec2 middle_of(std::span<const Match> matches, Vec2 Match::* side) {
    return {quantile(each(matches, [&](const Match& match) { return (match.*side).x; }), 0.5),
            quantile(each(matches, [&](const Match& match) { return (match.*side).y; }), 0.5)};
}

double spread_px(std::span<const Match> matches, Vec2 Match::* side) {
    const Vec2 middle = middle_of(matches, side);
    return quantile(each(matches, [&](const Match& match) { return (match.*side - middle).length(); }), 0.5);
}

/// Between the lenses' ideal images, and with the points in front of the projector.
cv::Matx33d homography(std::span<const Match> matches, const PinholeModel& camera, const PinholeModel& projector,
                       double tolerance_px) {
    constexpr int tries = 3000;
    std::vector<cv::Point2d> seen, lit;
    for (const Match& match : matches) {
        const Vec2 from = camera.ideal(match.camera), to = projector.ideal(match.projector);
        seen.emplace_back(from.x, from.y);
        lit.emplace_back(to.x, to.y);
    }
    const cv::Mat found = cv::findHomography(seen, lit, tolerance_px > 0 ? cv::RANSAC : 0,
                                             tolerance_px / projector.focal.x, cv::noArray(), tries, 0.9999);
    if (found.empty()) refuse("no plane fits the points");
    const cv::Matx33d matrix(found);
    const Vec2 middle = camera.ideal(middle_of(matches, &Match::camera));
    return matrix * (1 / (matrix * cv::Vec3d(middle.x, middle.y, 1))[2]);
}

int cell_of(Vec2 pixel, Size size, Size grid) {
    return std::clamp(static_cast<int>(pixel.y * grid.height / size.height), 0, grid.height - 1) * grid.width +
           std::clamp(static_cast<int>(pixel.x * grid.width / size.width), 0, grid.width - 1);
}

}  // namespace

Samples::Samples(const Matches& matches) : camera(matches.camera), projector(matches.projector) {
    constexpr double usual_tolerance_px = 2, block_px = 8;
    for (const Match& match : matches.points) {
        const bool odd =
            (static_cast<int>(match.camera.x / block_px) + static_cast<int>(match.camera.y / block_px)) % 2 == 1;
        (odd ? fitted : held_out).push_back(match);
    }
    if (std::min(fitted.size(), held_out.size()) < least_matches)
        refuse("too little of the projection could be read: let it fill more of the camera's image");
    fitted = thinned(fitted, 3000);
    held_out = thinned(held_out, 100000);
    // No more can be asked of a camera than to be right within one of its own pixels.
    tolerance_px = std::max(usual_tolerance_px,
                            spread_px(fitted, &Match::projector) / std::max(1.0, spread_px(fitted, &Match::camera)));
}

PinholeModel guessed_lens(Size size) {
    constexpr double height_m = 3;
    const double diagonal = std::hypot(size.width, size.height);
    return {.size = size,
            .focal = {diagonal, diagonal},
            .centre = {size.width / 2.0, size.height / 2.0},
            .position = {0, 0, height_m}};
}

CalibrationModel plane_family(std::span<const Match> matches, const PinholeModel& camera, bool measured, Size projector,
                              double tolerance_px) {
    Calibration start{camera, guessed_lens(projector), 0, Calibration::Known::plane, measured};
    const PinholeModel& upright = start.projector;
    start.camera.position = upright.position;
    start.camera.right = upright.right;
    start.camera.down = upright.down;
    start.camera.forward = upright.forward;
    const cv::Matx33d rough = homography(matches, camera, upright, tolerance_px);
    const auto member = [start, rough](const Numbers& x) {
        const cv::Matx33d matrix = rough + cv::Matx33d(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], 0);
        const auto axis = [&](int row) {
            return start.camera.right * matrix(row, 0) + start.camera.down * matrix(row, 1) +
                   start.camera.forward * matrix(row, 2);
        };
        Calibration result = start;
        result.projector.right = axis(0);
        result.projector.down = axis(1);
        result.projector.forward = axis(2);
        PinholeModel& bent = start.camera_measured ? result.projector : result.camera;
        std::tie(bent.k1, bent.k2, bent.p1, bent.p2, bent.k3) = std::tie(x[8], x[9], x[10], x[11], x[12]);
        return result;
    };
    return {member, {0, 0, 0, 0, 0, 0, 0, 0, 0.05, 0.05, 3, 3, 0.03}};
}

Calibration dominant_plane(const Samples& samples) {
    check_spread(samples.fitted, samples.camera, samples.projector);
    const double tolerance = samples.tolerance_px;
    std::optional<Calibration> best;
    double best_score = 0;
    // A tight start keeps two near planes apart, and a loose one takes in the edges of a lens that bends strongly.
    for (const double looseness : {1, 6}) {
        CalibrationModel family =
            plane_family(samples.fitted, guessed_lens(samples.camera), false, samples.projector, looseness * tolerance);
        for (const double reach : {looseness, looseness, looseness, (looseness + 1) / 2, 1.5, 1.0, 1.0, 1.0, 1.0}) {
            const std::vector<Match> near = within(reach * tolerance, family.best(), samples.fitted);
            if (near.size() >= least_matches) family.fit(thinned(near, reach > 1 ? 600 : near.size()), 2);
        }
        const Calibration found = family.best();
        const std::vector<Match> near = within(tolerance, found, samples.fitted);
        const double score = static_cast<double>(near.size()) * (1 - std::pow(rms_px(found, near) / tolerance, 2));
        if (near.size() < least_matches || score <= best_score) continue;
        best = found;
        best_score = score;
    }
    if (!best) refuse("no plane fits the points: clear the floor, and keep the rig and the room's light still");
    return *best;
}

void check_spread(std::span<const Match> matches, Size camera, Size projector) {
    constexpr double least_share = 0.012;
    if (!(thickness_px(matches, &Match::camera) > least_share * std::min(camera.width, camera.height) &&
          thickness_px(matches, &Match::projector) > least_share * std::min(projector.width, projector.height)))
        refuse("the points lie in a line, which fixes no plane: they must be spread over an area");
}

void assess(const Calibration& calibration, const Samples& samples, const Surface& surface,
            CalibrationResult& verdict) {
    constexpr Size map_grid{32, 24}, coverage_grid{16, 12};
    const std::vector<Match> near = within(samples.tolerance_px, calibration, samples.held_out, surface);
    verdict.error_px = rms_px(calibration, near, surface);
    verdict.inlier_share = static_cast<double>(near.size()) / static_cast<double>(samples.held_out.size());
    std::set<int> covered;
    for (const Match& match : near) covered.insert(cell_of(match.projector, samples.projector, coverage_grid));
    verdict.coverage = static_cast<double>(covered.size()) / (coverage_grid.width * coverage_grid.height);

    std::map<int, Numbers> misses;
    for (const Match& match : samples.held_out)
        misses[cell_of(match.camera, samples.camera, map_grid)].push_back(miss_px(calibration, match, surface));
    const Vec2 cell{1.0 / map_grid.width, 1.0 / map_grid.height};
    verdict.map.clear();
    for (const auto& [index, values] : misses) {
        const auto [row, column] = std::div(index, map_grid.width);
        const double error_px = quantile(values, 0.5);
        verdict.map.push_back({box_around({(column + 0.5) * cell.x, (row + 0.5) * cell.y}, cell), error_px,
                               error_px <= samples.tolerance_px});
    }
}

std::string figures_of(const CalibrationResult& verdict) {
    return text(fixed(verdict.error_px, 2), " px over ", percent(verdict.coverage), " of the projection");
}

}  // namespace followspot
