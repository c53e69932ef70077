// Stereo calibration of the camera and the projector, from views of a chessboard.

#include <numbers>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "calibrate/plane_fit.h"
#include "calibrate/solvers.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr double corner_noise_px = 0.2;

cv::Point2f to_cv(Vec2 pixel) {
    return {static_cast<float>(pixel.x), static_cast<float>(pixel.y)};
}

/// The corners in OpenCV's pixel convention, and the side of the smallest square.
std::pair<std::vector<cv::Point2f>, double> detect_corners(const Frame& white, Size count) {
    const cv::Mat image(white.size.height, white.size.width, CV_8U, const_cast<std::uint8_t*>(white.pixels.get()));
    const cv::Size grid(count.width, count.height);
    std::vector<cv::Point2f> corners;
    constexpr int flags = cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK;
    if (!cv::findChessboardCorners(image, grid, corners, flags) &&
        !cv::findChessboardCornersSB(image, grid, corners, cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_EXHAUSTIVE))
        refuse("no chessboard with ", count.width, "x", count.height,
               " inner corners was found: the camera must see the whole board, in focus and without glare");
    double side_px = INFINITY;
    for (int i = 1; i < grid.area(); ++i) {
        if (i % grid.width > 0) side_px = std::min(side_px, cv::norm(corners[i] - corners[i - 1]));
        if (i >= grid.width) side_px = std::min(side_px, cv::norm(corners[i] - corners[i - grid.width]));
    }
    const int radius = std::clamp(static_cast<int>(0.4 * side_px), 2, 15);
    cv::cornerSubPix(image, corners, {radius, radius}, {-1, -1},
                     {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 50, 1e-3});
    return {corners, side_px};
}

/// Gray codes are unreliable on a corner, which is half black, so this uses a local homography of the matches round it.
std::optional<Vec2> projector_pixel_at(Vec2 corner, double radius_px, const Matches& matches, double tolerance_px) {
    constexpr std::size_t min_matches = 24;
    std::vector<Match> neighbours;
    std::ranges::copy_if(matches.points, std::back_inserter(neighbours), [&](const Match& match) {
        return std::abs(match.camera.x - corner.x) < radius_px && std::abs(match.camera.y - corner.y) < radius_px;
    });
    if (neighbours.size() < min_matches || minor_axis_px(neighbours, &Match::camera) < radius_px / 4)
        return std::nullopt;
    std::vector<cv::Point2f> camera_points, projector_points;
    for (const Match& match : subsample(neighbours, 2000)) {
        camera_points.push_back(to_cv(match.camera - corner));
        projector_points.push_back(to_cv(match.projector));
    }
    cv::Mat inlier_mask;
    const cv::Mat_<double> found =
        cv::findHomography(camera_points, projector_points, cv::RANSAC, tolerance_px, inlier_mask);
    if (found.empty() || 2 * cv::countNonZero(inlier_mask) < std::ssize(camera_points)) return std::nullopt;
    return Vec2{found(0, 2), found(1, 2)} * (1 / found(2, 2));
}

/// Works in the camera's frame. The parameters are corrections to an initial estimate: the intrinsics of each lens,
/// the projector's pose, the floor plane, and each board's pose. A pose is a rotation vector and a translation.
class BundleAdjustment {
public:
    /// `guess` is the camera as the floor alone shows it, which tells whether it is a fisheye.
    BundleAdjustment(std::span<const BoardView> views, const PinholeModel& guess)
        : views_(views), parameters_(first_board + 6 * views.size()) {
        if (guess.fisheye) {
            initialise_fisheye_and_boards(guess);
        } else {
            initialise_camera_and_boards();
        }
        floor_ = boards_[0].forward * (1 / boards_[0].forward.dot(boards_[0].position));
        initialise_projector();
    }

    void adjust() {
        constexpr int max_iterations = 60;
        parameters_ = solve_least_squares(residual_function(), parameters_, max_iterations);
    }

    /// The largest standard error of a focal length, as a fraction of it.
    double focal_length_error() const {
        const std::vector<double> errors = standard_errors(residual_function(), parameters_);
        return std::max({errors[0], errors[1], errors[lens_parameters], errors[lens_parameters + 1]}) *
               std::max(corner_noise_px / 2, corner_rms_px());
    }

    /// The floor reaches parts of both images that no board did, and so constrains the distortion there.
    void add_floor(std::vector<Match> points, double noise_px) {
        floor_points_ = std::move(points);
        floor_weight_ = std::min(1.0, corner_rms_px() / noise_px);
        CalibrationModel floor{
            [&](const ParameterVector& x) { return to_floor_frame(lenses(parameters_), floor_ + vec3_at(x, 0)); },
            std::vector<double>(3)};
        floor.fit(floor_points_, 20);
        floor_ = floor_ + vec3_at(floor.parameters, 0);
    }

    Calibration calibration() const {
        return to_floor_frame(lenses(parameters_), floor_ + vec3_at(parameters_, first_floor));
    }

    /// Defined as in cv::stereoCalibrate.
    double corner_rms_px() const {
        const std::vector<double> errors = corner_residuals(parameters_);
        return cv::norm(errors) / std::sqrt(static_cast<double>(errors.size()) / 2);
    }

    /// The largest angle between two of the boards.
    double max_tilt_degrees() const {
        double min_cosine = 1;
        for (std::size_t i = 0; i < views_.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j)
                min_cosine =
                    std::min(min_cosine, std::abs(board(parameters_, i).forward.dot(board(parameters_, j).forward)));
        }
        return std::acos(min_cosine) * 180 / std::numbers::pi;
    }

private:
    static constexpr std::size_t lens_parameters = 8, first_pose = 16, first_floor = 22, first_board = 25;
    static constexpr PinholeModel identity_pose{.right = {1, 0, 0}, .down = {0, 1, 0}, .forward = {0, 0, 1}};

    static PinholeModel with_intrinsics(PinholeModel lens, const double* x) {
        lens.centre = lens.centre + Vec2{x[2], x[3]} * lens.focal.x;
        lens.focal = {lens.focal.x * (1 + x[0]), lens.focal.y * (1 + x[1])};
        std::tie(lens.k1, lens.k2, lens.fisheye ? lens.k3 : lens.p1, lens.fisheye ? lens.k4 : lens.p2) =
            std::tie(x[4], x[5], x[6], x[7]);
        return lens;
    }

    static PinholeModel with_pose(const PinholeModel& lens, const ParameterVector& x, std::size_t first) {
        PinholeModel result = rotated(lens, vec3_at(x, first));
        result.position = result.position + vec3_at(x, first + 3);
        return result;
    }

    static Vec3 board_to_camera(const PinholeModel& board, Vec2 point) {
        return board.position + board.right * point.x + board.down * point.y;
    }

    Calibration lenses(const ParameterVector& x) const {
        return {with_intrinsics(camera_, x.data()),
                with_pose(with_intrinsics(projector_, &x[lens_parameters]), x, first_pose)};
    }

    PinholeModel board(const ParameterVector& x, std::size_t view) const {
        return with_pose(boards_[view], x, first_board + 6 * view);
    }

    std::vector<double> corner_residuals(const ParameterVector& x) const {
        const Calibration stereo = lenses(x);
        std::vector<double> errors;
        for (std::size_t view = 0; view < views_.size(); ++view) {
            const PinholeModel pose = board(x, view);
            for (std::size_t i = 0; i < views_[view].corners.size(); ++i) {
                const Vec3 point = board_to_camera(pose, views_[view].object_points[i]);
                const Vec2 in_camera = stereo.camera.project(point) - views_[view].corners[i].camera;
                const Vec2 in_projector = stereo.projector.project(point) - views_[view].corners[i].projector;
                errors.insert(errors.end(), {in_camera.x, in_camera.y, in_projector.x, in_projector.y});
            }
        }
        return errors;
    }

    ResidualFunction residual_function() const {
        return [this](const ParameterVector& x) { return residuals(x); };
    }

    std::vector<double> residuals(const ParameterVector& x) const {
        std::vector<double> errors = corner_residuals(x);
        const Calibration stereo = lenses(x);
        // A prior on the distortion: each term's typical size at the image's corner, as a fraction of the radius.
        constexpr double sigma_k1 = 0.1, sigma_k2 = 0.02, sigma_k3 = 0.005, sigma_p = 0.001;
        for (const PinholeModel& lens : {stereo.camera, stereo.projector}) {
            if (lens.fisheye) {
                for (const double term :
                     {lens.k1 / sigma_k1, lens.k2 / sigma_k2, lens.k3 / sigma_k3, lens.k4 / sigma_p})
                    errors.push_back(term * corner_noise_px);
                continue;
            }
            const double radius = std::hypot(lens.size.width, lens.size.height) / 2 / lens.focal.x;
            for (const double term :
                 {lens.k1 * std::pow(radius, 2) / sigma_k1, lens.k2 * std::pow(radius, 4) / sigma_k2,
                  lens.p1 * radius / sigma_p, lens.p2 * radius / sigma_p})
                errors.push_back(term * corner_noise_px);
        }
        // Until the floor has matches, a prior keeps its parameters from making the Jacobian singular.
        if (floor_points_.empty()) errors.insert(errors.end(), &x[first_floor], &x[first_board]);
        const Calibration placed = to_floor_frame(stereo, floor_ + vec3_at(x, first_floor));
        for (const Match& match : floor_points_) {
            const Vec2 error = (placed.map(match.camera, {}) - match.projector) * floor_weight_;
            errors.insert(errors.end(), {error.x, error.y});
        }
        return errors;
    }

    void initialise_camera_and_boards() {
        std::vector<std::vector<cv::Point3f>> object_points(views_.size());
        std::vector<std::vector<cv::Point2f>> image_points(views_.size());
        for (std::size_t view = 0; view < views_.size(); ++view) {
            for (const Vec2 point : views_[view].object_points) object_points[view].emplace_back(to_cv(point));
            for (const Match& corner : views_[view].corners) image_points[view].push_back(to_cv(corner.camera));
        }
        const Size size = camera_.size = views_[0].scene.camera;
        cv::Mat_<double> matrix = cv::Mat::eye(3, 3, CV_64F);
        cv::Mat distortion;
        std::vector<cv::Mat> rotations, translations;
        cv::calibrateCamera(object_points, image_points, {size.width, size.height}, matrix, distortion, rotations,
                            translations,
                            cv::CALIB_FIX_ASPECT_RATIO | cv::CALIB_FIX_PRINCIPAL_POINT | cv::CALIB_ZERO_TANGENT_DIST |
                                cv::CALIB_FIX_K2 | cv::CALIB_FIX_K3);
        camera_.focal = {matrix(0, 0), matrix(1, 1)};
        camera_.centre = {matrix(0, 2), matrix(1, 2)};
        parameters_[4] = distortion.at<double>(0);
        for (std::size_t view = 0; view < views_.size(); ++view) add_board(rotations[view], translations[view]);
    }

    void initialise_fisheye_and_boards(const PinholeModel& guess) {
        camera_.fisheye = true;
        std::tie(camera_.size, camera_.focal, camera_.centre) = std::tie(guess.size, guess.focal, guess.centre);
        std::tie(parameters_[4], parameters_[5], parameters_[6]) = std::tie(guess.k1, guess.k2, guess.k3);
        for (const BoardView& view : views_) {
            std::vector<cv::Point3f> object_points;
            std::vector<cv::Point2f> ideal_points;
            for (std::size_t i = 0; i < view.corners.size(); ++i) {
                object_points.emplace_back(to_cv(view.object_points[i]));
                ideal_points.push_back(to_cv(guess.ideal(view.corners[i].camera)));
            }
            cv::Mat rotation, translation;
            cv::solvePnP(object_points, ideal_points, cv::Matx33d::eye(), cv::noArray(), rotation, translation);
            add_board(rotation, translation);
        }
    }

    void add_board(const cv::Mat& rotation, const cv::Mat& translation) {
        boards_.push_back(rotated(identity_pose, vec3_at(rotation, 0)));
        boards_.back().position = vec3_at(translation, 0);
    }

    /// A direct linear transform (DLT) of the corners in 3D, which assumes nothing about the projector's lens shift.
    void initialise_projector() {
        const PinholeModel nominal = default_intrinsics(views_[0].scene.projector);
        const double scale = 1 / boards_[0].position.length();
        cv::Mat_<double> equations, solution, matrix, rotation, position;
        for (std::size_t view = 0; view < views_.size(); ++view) {
            for (std::size_t i = 0; i < views_[view].corners.size(); ++i) {
                const auto [x, y, z] = board_to_camera(boards_[view], views_[view].object_points[i]) * scale;
                const auto [u, v] = nominal.ideal(views_[view].corners[i].projector);
                equations.push_back(cv::Mat_<double>({2, 12}, {x, y, z, 1, 0, 0, 0, 0, -u * x, -u * y, -u * z, -u,  //
                                                               0, 0, 0, 0, x, y, z, 1, -v * x, -v * y, -v * z, -v}));
            }
        }
        cv::SVD::solveZ(equations, solution);
        cv::Mat_<double> projection = solution.reshape(1, 3);
        if (cv::determinant(projection.colRange(0, 3)) < 0) projection *= -1;
        cv::decomposeProjectionMatrix(projection, matrix, rotation, position);
        matrix *= nominal.focal.x / matrix(2, 2);
        const std::vector<double> axes = rotation.reshape(1, 9);
        projector_ = {.size = nominal.size,
                      .focal = {matrix(0, 0), matrix(1, 1)},
                      .centre = nominal.centre + Vec2{matrix(0, 2), matrix(1, 2)},
                      .position = vec3_at(position, 0) * (1 / (position(3) * scale)),
                      .right = vec3_at(axes, 0),
                      .down = vec3_at(axes, 3),
                      .forward = vec3_at(axes, 6)};
    }

    std::span<const BoardView> views_;
    PinholeModel camera_ = identity_pose, projector_;
    std::vector<PinholeModel> boards_;  ///< Only their poses are used.
    Vec3 floor_;
    std::vector<Match> floor_points_;
    double floor_weight_ = 0;
    ParameterVector parameters_;
};

BundleAdjustment adjust_to_corners(std::span<const BoardView> views, const PinholeModel& guess, double tolerance_px,
                                   CalibrationResult& result) {
    constexpr double min_tilt_degrees = 8, max_focal_error = 0.08, good_focal_error = 0.01;
    constexpr const char* too_similar =
        "the chessboard poses are too alike: tilt the board by about 30 degrees, in a different direction each time";
    try {
        BundleAdjustment bundle(views, guess);
        if (!(bundle.max_tilt_degrees() > min_tilt_degrees)) refuse(too_similar);
        bundle.adjust();
        if (!(bundle.corner_rms_px() < tolerance_px / 2))
            refuse("the chessboard poses disagree by ", fixed(bundle.corner_rms_px(), 1),
                   " px: keep the board flat and still, do not move the camera or projector, and turn off image "
                   "mirroring on both");
        const double focal_error = bundle.focal_length_error();
        if (!(focal_error < max_focal_error && bundle.max_tilt_degrees() > min_tilt_degrees)) refuse(too_similar);
        if (focal_error > good_focal_error)
            result.advice.push_back(text("The focal lengths may be off by ", percent(focal_error),
                                         ". Add poses with the board closer to the camera and tilted more."));
        return bundle;
    } catch (const cv::Exception&) {
        refuse(too_similar);
    }
}

}  // namespace

BoardView find_board(const Frame& white, const Matches& matches, const Chessboard& board) {
    const auto [corners, side_px] = detect_corners(white, board.corners);
    const double tolerance_px = MatchSplit(matches).tolerance_px;
    BoardView view{.scene = {matches.camera, matches.projector, subsample(matches.points, 200000)}};
    for (int i = 0; i < std::ssize(corners); ++i) {
        const Vec2 camera{corners[i].x + 0.5, corners[i].y + 0.5};
        const std::optional<Vec2> projector =
            projector_pixel_at(camera, std::max(0.75 * side_px, 8.0), matches, tolerance_px);
        if (!projector) continue;
        const auto [row, column] = std::div(i, board.corners.width);
        view.object_points.push_back({column * board.square_m, row * board.square_m});
        view.corners.push_back({camera, *projector});
    }
    if (2 * view.corners.size() <= corners.size())
        refuse("the stripes could be read at only ", view.corners.size(), " of the chessboard's ", corners.size(),
               " corners: put the whole board in the projector's light, and keep it still");
    return view;
}

CalibrationResult solve_lenses(std::span<const BoardView> views, const std::optional<Calibration>& previous) {
    return catch_refusal([&](CalibrationResult& result) {
        if (views.size() < min_board_views || views.size() > max_board_views)
            refuse("a 3D calibration needs from ", min_board_views, " to ", max_board_views,
                   " poses of the chessboard, not ", views.size());
        for (const BoardView& view : views) {
            if (view.scene.camera != views[0].scene.camera || view.scene.projector != views[0].scene.projector)
                refuse("the poses were captured at different resolutions: capture them all again");
        }
        const MatchSplit split(views[0].scene);
        const Calibration plane = fit_dominant_plane(split);
        BundleAdjustment bundle = adjust_to_corners(views, plane.camera, split.tolerance_px, result);
        const std::vector<Match> floor = subsample(find_inliers(split.tolerance_px, plane, split.training), 300);
        bundle.add_floor(floor, rms_error_px(plane, floor));
        bundle.adjust();

        Calibration found = bundle.calibration();
        evaluate_held_out(found, split, {}, result);
        result.stereo_rms_px = bundle.corner_rms_px();
        if (!(rms_error_px(found, floor) < split.tolerance_px && result.stereo_rms_px < split.tolerance_px / 2))
            refuse(
                "the floor in the first pose does not match the chessboard measurements: clear the floor, and keep the "
                "camera and projector still");
        if (previous) found.light_delay = previous->light_delay;
        if (previous) found.exposure_time = previous->exposure_time;
        if (previous) found.readout = previous->readout;
        result.calibration = found;
        result.summary = text("Calibrated in 3D: chessboard error ", fixed(result.stereo_rms_px, 2),
                              " px, floor error ", fit_summary(result));
        result.advice.push_back(text("Check with a tape measure: the camera and projector lenses should be ",
                                     fixed((found.camera.position - found.projector.position).length(), 2),
                                     " m apart, and the camera ", fixed(found.camera.position.z, 2),
                                     " m from the floor."));
    });
}

}  // namespace followspot
