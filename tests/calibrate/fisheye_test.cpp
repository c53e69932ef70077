#include <gmock/gmock.h>

#include <numbers>
#include <opencv2/calib3d.hpp>
#include <random>

#include "calibrate/fitting.h"
#include "tests/calibrate/truth.h"

namespace followspot::test {
namespace {

using Known = Calibration::Known;

/// The series of 2 sin(a / 2), of a, and of 2 tan(a / 2): the projections that fisheye lenses are built to.
constexpr std::array<double, 4> equisolid{-1.0 / 24, 1.0 / 1920, -1.0 / 322560, 0}, equidistant{},
    stereographic{1.0 / 12, 1.0 / 120, 17.0 / 20160, 31.0 / 362880};

/// A ceiling camera that sees 170 degrees over `span_px`, beside a short-throw projector.
Calibration wide_rig(Size size, double span_px, const std::array<double, 4>& k) {
    Calibration rig{
        .camera = {.size = size,
                   .focal = {1, 1},
                   .k1 = k[0],
                   .k2 = k[1],
                   .k3 = k[2],
                   .k4 = k[3],
                   .position = {-0.15, 0, 3},
                   .fisheye = true},
        .projector = {
            .size = {1024, 768}, .focal = {340, 340}, .centre = {512, 384}, .k1 = 0.001, .position = {0.15, 0, 3}}};
    rig.camera.focal = Vec2{1, 1} * (span_px / 2 / rig.camera.pixel_of({std::tan(85 * std::numbers::pi / 180), 0}).x);
    rig.camera.centre = {size.width * 0.512, size.height * 0.485};
    rig.camera.aim_at({0.2, 0.15, 0});
    rig.projector.aim_at({0, 0, 0});
    return rig;
}

/// What decoding would give of the floor and a table on it, with a share of wrong codes.
Matches matches_of(const Calibration& truth) {
    Matches matches{truth.camera.size, truth.projector.size};
    std::minstd_rand random;
    std::normal_distribution<double> normal;
    for (int y = 0; y < matches.camera.height; y += 5) {
        for (int x = 0; x < matches.camera.width; x += 5) {
            const Vec2 pixel{x + 0.5, y + 0.5}, miss = Vec2{normal(random), normal(random)};
            const double height_m = Box{560, 300, 700, 400}.contains(pixel) ? 0.8 : 0;
            const Vec2 lit = truth.map(pixel + miss * (random() % 10 == 0 ? 50 : 0.2), {.offset_m = height_m});
            if (Box{0, 0, 1024, 768}.contains(lit)) matches.points.push_back({pixel, lit});
        }
    }
    return matches;
}

TEST(Fisheye, ProjectsAsOpenCvDoesAndSeesBehindItself) {
    PinholeModel lens = wide_rig({1280, 720}, 720, {0.03, -0.01, 0.004, -0.0006}).camera;
    lens.right = {1, 0, 0}, lens.down = {0, 1, 0}, lens.forward = {0, 0, 1};
    const cv::Matx33d matrix(lens.focal.x, 0, lens.centre.x, 0, lens.focal.y, lens.centre.y, 0, 0, 1);
    for (int degrees = 0; degrees < 180; ++degrees) {
        const double angle = degrees * std::numbers::pi / 180;
        const Vec3 ray{0.6 * std::sin(angle), -0.8 * std::sin(angle), std::cos(angle)};
        const Vec2 pixel = lens.look_along(ray);
        EXPECT_LT((lens.ray(pixel) - ray).length(), 1e-6) << degrees;
        if (degrees >= 90) continue;
        std::vector<cv::Point2d> expected;
        cv::fisheye::distortPoints(std::vector{cv::Point2d(ray.x, ray.y) / ray.z}, expected, matrix,
                                   cv::Vec4d(lens.k1, lens.k2, lens.k3, lens.k4));
        EXPECT_LT((pixel - Vec2{expected[0].x, expected[0].y}).length(), 1e-6) << degrees;
        EXPECT_LT((lens.pixel_of(lens.ideal(pixel)) - pixel).length(), 1e-6) << degrees;
    }
}

TEST(Fisheye, OneOf170DegreesCalibratesToAPixelOverTheFloor) {
    for (const auto& k : {equisolid, stereographic}) {
        SimRig rig({.camera_hz = 15, .exposure = {.mono = true}, .lenses = wide_rig({800, 600}, 800, k)});
        EXPECT_NEAR(rig.truth().camera.degrees_between({0, 300}, {800, 300}), 170, 1);
        rig.placed = {plain_board({0.8, 0.5, 0.7}, {1, 0.8})};
        const CalibrationResult result = calibrate_floor(rig);
        ASSERT_TRUE(result.accepted) << result.summary;
        const double error_px = error_from_truth(*result.calibration, rig.truth());
        std::cout << error_px << " px from the truth. " << result.summary << '\n';
        EXPECT_TRUE(result.calibration->camera.fisheye);
        EXPECT_LT(error_px, 1);
    }
}

TEST(Fisheye, IsFoundWhateverItsProjectionImageCircleAndTilt) {
    int trial = 0;
    for (const auto& k : {equisolid, equidistant, stereographic}) {
        for (const double span_px : {720, 1280, 1470}) {
            Calibration truth = wide_rig({1280, 720}, span_px, k);
            truth.camera.aim_at({0.3 * trial, -0.1 * trial, 0}, {0.2 * trial, 1, 0});
            const CalibrationResult result = solve_floor(matches_of(truth));
            ASSERT_TRUE(result.accepted) << result.summary;
            EXPECT_LT(error_from_truth(*result.calibration, truth), 1) << trial;
            ++trial;
        }
    }
}

TEST(Fisheye, AnOrdinaryWideLensIsNotTakenForOne) {
    for (const double k1 : {0.0, -0.1, -0.2}) {
        Calibration truth = wide_rig({1280, 720}, 1280, {k1, 0.03, 0, 0});
        truth.camera.fisheye = false;
        truth.camera.focal = {700, 700};
        truth.camera.centre = {643, 358};
        const Calibration found = solve_floor(matches_of(truth)).calibration.value();
        EXPECT_FALSE(found.camera.fisheye) << k1;
        EXPECT_LT(error_from_truth(found, truth), 0.5) << k1;
    }
}

TEST(Fisheye, AnImportedOneIsKept) {
    const Calibration truth = wide_rig({1280, 720}, 1280, equisolid);
    const Calibration found =
        solve_floor(matches_of(truth), Calibration{.camera = truth.camera, .known = Known::camera}).calibration.value();
    EXPECT_TRUE(found.camera.fisheye && found.camera_measured);
    EXPECT_LT(error_from_truth(found, truth), 0.3);
}

TEST(Fisheye, NineCrossesFindItByHand) {
    const Calibration truth = wide_rig({1280, 720}, 1280, equisolid);
    Matches matches{truth.camera.size, truth.projector.size};
    for (int i = 0; i < 9; ++i) {
        const Vec2 lit = cross_centre(cross_pattern(matches.projector, 9), i);
        const Vec2 seen = transfer(truth.projector, truth.camera, lit, {});
        matches.points.push_back({{std::round(seen.x), std::round(seen.y)}, lit});
    }
    const Calibration found = solve_by_hand(matches).calibration.value();
    EXPECT_TRUE(found.camera.fisheye);
    EXPECT_LT(error_from_truth(found, truth), 3);
}

TEST(Fisheye, TheChessboardMeasuresItAndLightsThingsAboveTheFloor) {
    const Calibration truth = wide_rig({1280, 720}, 1280, equisolid);
    std::minstd_rand random;
    std::normal_distribution<double> noise(0, 0.15);
    std::vector<BoardView> views;
    for (const auto& [centre, tilt] : {std::pair<Vec3, Vec3>{{0, 0, 0}, {}},
                                       {{1, 0.5, 1}, {0, 0.5, 0.1}},
                                       {{-1.2, 0.4, 1.2}, {-0.1, -0.5, 0}},
                                       {{0.3, -0.8, 1.4}, {0.5, 0.1, -0.2}},
                                       {{-0.4, 0.7, 1.5}, {-0.5, 0.2, 0.2}}}) {
        BoardView& view = views.emplace_back(BoardView{.scene = matches_of(truth)});
        for (int i = 0; i < 63; ++i) {
            const auto [row, column] = std::div(i, 9);
            const Vec2 place = view.object_points.emplace_back(Vec2{column * 0.1, row * 0.1});
            const Vec3 point = centre + rotated(Vec3{place.x - 0.4, 0.3 - place.y, 0}, tilt);
            view.corners.push_back({truth.camera.project(point) + Vec2{noise(random), noise(random)},
                                    truth.projector.project(point) + Vec2{noise(random), noise(random)}});
        }
    }
    const CalibrationResult result = solve_lenses(views);
    ASSERT_TRUE(result.accepted) << result.summary;
    EXPECT_TRUE(result.calibration->camera.fisheye);
    EXPECT_NEAR(result.calibration->camera.focal.x / truth.camera.focal.x, 1, 0.02);
    for (const double height_m : {0.0, 1.5}) EXPECT_LT(error_from_truth(*result.calibration, truth, height_m), 1);
}

}  // namespace
}  // namespace followspot::test
