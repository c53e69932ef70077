// Both lenses and their pose, from views of a chessboard.

#include <numbers>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "calibrate/plane_fit.h"
#include "calibrate/solvers.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr double corner_noise_px = 0.2;

cv::Point2f point_of(Vec2 pixel) {
    return {static_cast<float>(pixel.x), static_cast<float>(pixel.y)};
}

/// In OpenCV's pixels, with the side of the smallest square.
std::pair<std::vector<cv::Point2f>, double> corners_in(const Frame& white, Size count) {
    const cv::Mat image(white.size.height, white.size.width, CV_8U, const_cast<std::uint8_t*>(white.pixels.get()));
    const cv::Size grid(count.width, count.height);
    std::vector<cv::Point2f> corners;
    constexpr int flags = cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK;
    if (!cv::findChessboardCorners(image, grid, corners, flags) &&
        !cv::findChessboardCornersSB(image, grid, corners, cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_EXHAUSTIVE))
        refuse("no chessboard with ", count.width, "x", count.height,
               " inner corners was found: the camera must see all of it, sharp and without glare");
    double side_px = INFINITY;
    for (int i = 1; i < grid.area(); ++i) {
        if (i % grid.width > 0) side_px = std::min(side_px, cv::norm(corners[i] - corners[i - 1]));
        if (i >= grid.width) side_px = std::min(side_px, cv::norm(corners[i] - corners[i - grid.width]));
    }
    const int reach = std::clamp(static_cast<int>(0.4 * side_px), 2, 15);
    cv::cornerSubPix(image, corners, {reach, reach}, {-1, -1},
                     {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 50, 1e-3});
    return {corners, side_px};
}

/// A corner itself is half black, so its place in the projector comes from a homography of the points round it.
std::optional<Vec2> lit_from(Vec2 corner, double reach_px, const Matches& matches, double tolerance_px) {
    constexpr std::size_t least = 24;
    std::vector<Match> near;
    std::ranges::copy_if(matches.points, std::back_inserter(near), [&](const Match& match) {
        return std::abs(match.camera.x - corner.x) < reach_px && std::abs(match.camera.y - corner.y) < reach_px;
    });
    if (near.size() < least || thickness_px(near, &Match::camera) < reach_px / 4) return std::nullopt;
    std::vector<cv::Point2f> seen, lit;
    for (const Match& match : thinned(near, 2000)) {
        seen.push_back(point_of(match.camera - corner));
        lit.push_back(point_of(match.projector));
    }
    cv::Mat fits;
    const cv::Mat_<double> found = cv::findHomography(seen, lit, cv::RANSAC, tolerance_px, fits);
    if (found.empty() || 2 * cv::countNonZero(fits) < std::ssize(seen)) return std::nullopt;
    return Vec2{found(0, 2), found(1, 2)} * (1 / found(2, 2));
}

/// Everything is placed in the camera's own axes. The unknowns are changes to a first guess: eight for each lens, the
/// projector's turn and place, the floor, and a turn and a place for each board.
class Bundle {
public:
    explicit Bundle(std::span<const BoardView> views) : views_(views), unknowns_(first_board + 6 * views.size()) {
        guess_camera_and_boards();
        guess_projector();
    }

    /// Returns how far the less certain focal length could be off, as a share of it.
    double adjust() {
        const Numbers doubts = minimise(unknowns_, [&](const Numbers& x) { return residuals(x); }, 60);
        const double doubt = std::max({doubts[0], doubts[1], doubts[lens_unknowns], doubts[lens_unknowns + 1]});
        return doubt > 0 ? doubt * std::max(corner_noise_px / 2, corner_rms_px()) : INFINITY;
    }

    /// The floor reaches parts of both images that no board did, and so keeps the distortion right there.
    void add_floor(std::vector<Match> points, double noise_px) {
        floor_points_ = std::move(points);
        floor_weight_ = std::min(1.0, corner_rms_px() / noise_px);
        CalibrationModel floor{[&](const Numbers& x) { return on_floor(lenses(unknowns_), floor_ + three(x, 0)); },
                               Numbers(3)};
        floor.fit(floor_points_, 20);
        floor_ = floor_ + three(floor.unknowns, 0);
    }

    Calibration calibration() const { return on_floor(lenses(unknowns_), floor_ + three(unknowns_, first_floor)); }

    /// As OpenCV's stereo calibration counts it.
    double corner_rms_px() const {
        const Numbers misses = corner_misses(unknowns_);
        return cv::norm(misses) / std::sqrt(static_cast<double>(misses.size()) / 2);
    }

    /// The largest angle between two of the boards.
    double tilt_degrees() const {
        double least = 1;
        for (std::size_t i = 0; i < views_.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j)
                least = std::min(least, std::abs(board(unknowns_, i).forward.dot(board(unknowns_, j).forward)));
        }
        return std::acos(least) * 180 / std::numbers::pi;
    }

private:
    static constexpr std::size_t lens_unknowns = 8, first_pose = 16, first_floor = 22, first_board = 25;
    static constexpr PinholeModel unmoved{.right = {1, 0, 0}, .down = {0, 1, 0}, .forward = {0, 0, 1}};

    static PinholeModel adjusted(PinholeModel lens, const double* x) {
        lens.centre = lens.centre + Vec2{x[2], x[3]} * lens.focal.x;
        lens.focal = {lens.focal.x * (1 + x[0]), lens.focal.y * (1 + x[1])};
        std::tie(lens.k1, lens.k2, lens.p1, lens.p2) = std::tie(x[4], x[5], x[6], x[7]);
        return lens;
    }

    static PinholeModel moved(const PinholeModel& lens, const Numbers& x, std::size_t first) {
        PinholeModel result = turned(lens, three(x, first));
        result.position = result.position + three(x, first + 3);
        return result;
    }

    static Vec3 on_board(const PinholeModel& board, Vec2 place) {
        return board.position + board.right * place.x + board.down * place.y;
    }

    Calibration lenses(const Numbers& x) const {
        return {adjusted(camera_, x.data()), moved(adjusted(projector_, &x[lens_unknowns]), x, first_pose)};
    }

    PinholeModel board(const Numbers& x, std::size_t view) const {
        return moved(boards_[view], x, first_board + 6 * view);
    }

    Numbers corner_misses(const Numbers& x) const {
        const Calibration pair = lenses(x);
        Numbers misses;
        for (std::size_t view = 0; view < views_.size(); ++view) {
            const PinholeModel pose = board(x, view);
            for (std::size_t i = 0; i < views_[view].corners.size(); ++i) {
                const Vec3 point = on_board(pose, views_[view].places[i]);
                const Vec2 seen = pair.camera.project(point) - views_[view].corners[i].camera,
                           lit = pair.projector.project(point) - views_[view].corners[i].projector;
                misses.insert(misses.end(), {seen.x, seen.y, lit.x, lit.y});
            }
        }
        return misses;
    }

    Numbers residuals(const Numbers& x) const {
        Numbers misses = corner_misses(x);
        const Calibration pair = lenses(x);
        // What each term of the distortion usually comes to at the image's corner, as a share of the radius.
        constexpr double usual_k1 = 0.1, usual_k2 = 0.02, usual_p = 0.001;
        for (const PinholeModel& lens : {pair.camera, pair.projector}) {
            const double radius = std::hypot(lens.size.width, lens.size.height) / 2 / lens.focal.x;
            for (const double term :
                 {lens.k1 * std::pow(radius, 2) / usual_k1, lens.k2 * std::pow(radius, 4) / usual_k2,
                  lens.p1 * radius / usual_p, lens.p2 * radius / usual_p})
                misses.push_back(term * corner_noise_px);
        }
        if (floor_points_.empty()) misses.insert(misses.end(), &x[first_floor], &x[first_board]);
        const Calibration placed = on_floor(pair, floor_ + three(x, first_floor));
        for (const Match& match : floor_points_) {
            const Vec2 miss = (placed.map(match.camera, {}) - match.projector) * floor_weight_;
            misses.insert(misses.end(), {miss.x, miss.y});
        }
        return misses;
    }

    void guess_camera_and_boards() {
        std::vector<std::vector<cv::Point3f>> places(views_.size());
        std::vector<std::vector<cv::Point2f>> seen(views_.size());
        for (std::size_t view = 0; view < views_.size(); ++view) {
            for (const Vec2 place : views_[view].places) places[view].emplace_back(point_of(place));
            for (const Match& corner : views_[view].corners) seen[view].push_back(point_of(corner.camera));
        }
        const Size size = camera_.size = views_[0].scene.camera;
        cv::Mat_<double> matrix = cv::Mat::eye(3, 3, CV_64F);
        cv::Mat distortion;
        std::vector<cv::Mat> turns, shifts;
        cv::calibrateCamera(places, seen, {size.width, size.height}, matrix, distortion, turns, shifts,
                            cv::CALIB_FIX_ASPECT_RATIO | cv::CALIB_FIX_PRINCIPAL_POINT | cv::CALIB_ZERO_TANGENT_DIST |
                                cv::CALIB_FIX_K2 | cv::CALIB_FIX_K3);
        camera_.focal = {matrix(0, 0), matrix(1, 1)};
        camera_.centre = {matrix(0, 2), matrix(1, 2)};
        unknowns_[4] = distortion.at<double>(0);
        for (std::size_t view = 0; view < views_.size(); ++view) {
            boards_.push_back(turned(unmoved, three(turns[view], 0)));
            boards_.back().position = three(shifts[view], 0);
        }
        floor_ = boards_[0].forward * (1 / boards_[0].forward.dot(boards_[0].position));
    }

    /// A direct linear fit to the corners in space, which assumes nothing about the lens's shift.
    void guess_projector() {
        const PinholeModel rough = guessed_lens(views_[0].scene.projector);
        const double scale = 1 / boards_[0].position.length();
        cv::Mat_<double> equations, solution, matrix, rotation, position;
        for (std::size_t view = 0; view < views_.size(); ++view) {
            for (std::size_t i = 0; i < views_[view].corners.size(); ++i) {
                const auto [x, y, z] = on_board(boards_[view], views_[view].places[i]) * scale;
                const auto [u, v] = rough.ideal(views_[view].corners[i].projector);
                equations.push_back(cv::Mat_<double>({2, 12}, {x, y, z, 1, 0, 0, 0, 0, -u * x, -u * y, -u * z, -u,  //
                                                               0, 0, 0, 0, x, y, z, 1, -v * x, -v * y, -v * z, -v}));
            }
        }
        cv::SVD::solveZ(equations, solution);
        cv::Mat_<double> projection = solution.reshape(1, 3);
        if (cv::determinant(projection.colRange(0, 3)) < 0) projection *= -1;
        cv::decomposeProjectionMatrix(projection, matrix, rotation, position);
        matrix *= rough.focal.x / matrix(2, 2);
        const Numbers axes = rotation.reshape(1, 9);
        projector_ = {.size = rough.size,
                      .focal = {matrix(0, 0), matrix(1, 1)},
                      .centre = rough.centre + Vec2{matrix(0, 2), matrix(1, 2)},
                      .position = three(position, 0) * (1 / (position(3) * scale)),
                      .right = three(axes, 0),
                      .down = three(axes, 3),
                      .forward = three(axes, 6)};
    }

    std::span<const BoardView> views_;
    PinholeModel camera_ = unmoved, projector_;
    std::vector<PinholeModel> boards_;  ///< Only their axes and places count.
    Vec3 floor_;
    std::vector<Match> floor_points_;
    double floor_weight_ = 0;
    Numbers unknowns_;
};

Bundle adjusted_bundle(std::span<const BoardView> views, double tolerance_px, CalibrationResult& verdict) {
    constexpr double least_tilt_degrees = 8, most_doubt = 0.08, usual_doubt = 0.01;
    constexpr const char* too_alike =
        "the poses are too alike to measure the lenses: tilt the board by about 30 degrees, another way each time";
    try {
        Bundle bundle(views);
        if (!(bundle.tilt_degrees() > least_tilt_degrees)) refuse(too_alike);
        const double doubt = bundle.adjust();
        if (!(bundle.corner_rms_px() < tolerance_px / 2))
            refuse("the poses disagree by ", fixed(bundle.corner_rms_px(), 1),
                   " px: the board must be flat and held still, and the rig must not move or mirror its picture");
        if (!(doubt < most_doubt && bundle.tilt_degrees() > least_tilt_degrees)) refuse(too_alike);
        if (doubt > usual_doubt)
            verdict.advice.push_back(text("The focal lengths may be off by ", percent(doubt),
                                          ". Add poses that are nearer, and tilted more."));
        return bundle;
    } catch (const cv::Exception&) {
        refuse(too_alike);
    }
}

}  // namespace

BoardView find_board(const Frame& white, const Matches& matches, const Chessboard& board) {
    const auto [corners, side_px] = corners_in(white, board.corners);
    const double tolerance_px = Samples(matches).tolerance_px;
    BoardView view{.scene = {matches.camera, matches.projector, thinned(matches.points, 200000)}};
    for (int i = 0; i < std::ssize(corners); ++i) {
        const Vec2 seen{corners[i].x + 0.5, corners[i].y + 0.5};
        const std::optional<Vec2> lit = lit_from(seen, std::max(0.75 * side_px, 8.0), matches, tolerance_px);
        if (!lit) continue;
        const auto [row, column] = std::div(i, board.corners.width);
        view.places.push_back({column * board.square_m, row * board.square_m});
        view.corners.push_back({seen, *lit});
    }
    if (2 * view.corners.size() <= corners.size())
        refuse("the stripes could be read at only ", view.corners.size(), " of the chessboard's ", corners.size(),
               " corners: put it in the projector's light, and hold it still");
    return view;
}

CalibrationResult solve_lenses(std::span<const BoardView> views, const std::optional<Calibration>& previous) {
    return judged([&](CalibrationResult& verdict) {
        if (views.size() < least_board_views || views.size() > most_board_views)
            refuse("the lenses need from ", least_board_views, " to ", most_board_views,
                   " poses of the chessboard, not ", views.size());
        for (const BoardView& view : views) {
            if (view.scene.camera != views[0].scene.camera || view.scene.projector != views[0].scene.projector)
                refuse("the poses were captured at different sizes");
        }
        const Samples samples(views[0].scene);
        Bundle bundle = adjusted_bundle(views, samples.tolerance_px, verdict);
        const Calibration plane = dominant_plane(samples);
        const std::vector<Match> floor = thinned(within(samples.tolerance_px, plane, samples.fitted), 300);
        bundle.add_floor(floor, rms_px(plane, floor));
        bundle.adjust();

        Calibration found = bundle.calibration();
        assess(found, samples, {}, verdict);
        verdict.stereo_rms_px = bundle.corner_rms_px();
        if (!(rms_px(found, floor) < samples.tolerance_px && verdict.stereo_rms_px < samples.tolerance_px / 2))
            refuse("the floor of the first pose does not agree with the lenses: clear it, and keep the rig still");
        if (previous) found.light_delay = previous->light_delay;
        verdict.calibration = found;
        verdict.summary =
            text("The lenses fit to ", fixed(verdict.stereo_rms_px, 2), " px and the floor to ", figures_of(verdict));
        verdict.advice.push_back(text(
            "Check with a tape: the lenses are ", fixed((found.camera.position - found.projector.position).length(), 2),
            " m apart, and the camera is ", fixed(found.camera.position.z, 2), " m from the floor."));
    });
}

}  // namespace followspot
