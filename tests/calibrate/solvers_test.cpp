#include <gmock/gmock.h>

#include <random>

#include "calibrate/fitting.h"
#include "tests/calibrate/truth.h"
#include "tests/support/files.h"
#include "track/depth_estimator.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;
using Known = Calibration::Known;

double noise(std::minstd_rand& random, double size) {
    return size * std::normal_distribution<double>()(random);
}

/// What decoding would give, with a share of wrong codes, where `height_at` a pixel is the scene's.
Matches matches_of(const Calibration& truth, const std::function<double(Vec2)>& height_at = [](Vec2) { return 0; }) {
    Matches matches{truth.camera.size, truth.projector.size};
    std::minstd_rand random;
    for (int y = 0; y < matches.camera.height; y += 3) {
        for (int x = 0; x < matches.camera.width; x += 3) {
            const Vec2 pixel{x + 0.5, y + 0.5}, lit = truth.map(pixel, {.offset_m = height_at(pixel)});
            const double size = random() % 10 == 0 ? 100 : 0.3;
            if (lit.x > 0 && lit.y > 0 && lit.x < matches.projector.width && lit.y < matches.projector.height)
                matches.points.push_back({pixel, lit + Vec2{noise(random, size), noise(random, size)}});
        }
    }
    return matches;
}

TEST(Floor, IsFoundThroughAnyLensFromAnySideAlsoMirrored) {
    std::minstd_rand random;
    for (int trial = 0; trial < 8; ++trial) {
        Calibration truth = true_lenses({});
        truth.camera.focal = Vec2{1, 1} * (450 + 90 * trial);
        truth.camera.k1 = -0.36 + 0.06 * trial;
        truth.camera.position = {noise(random, 0.5), noise(random, 0.5), 1.3 + 0.15 * trial};
        truth.camera.aim_at({}, {noise(random, 1), noise(random, 1), 0});
        if (trial % 2 == 1) truth.projector.right = truth.projector.right * -1;
        const CalibrationResult result = solve_floor(
            matches_of(truth, [](Vec2 pixel) { return Box{200, 150, 380, 300}.contains(pixel) ? 0.3 : 0; }));
        ASSERT_TRUE(result.accepted) << result.summary;
        EXPECT_LT(error_from_truth(*result.calibration, truth), 0.5) << trial;
    }
}

TEST(Floor, KeepsKnownLensesThroughABumpAndDropsThemWhenTheyNoLongerFit) {
    Calibration before = true_lenses({.mounting = Mounting::front}), truth = before;
    truth.camera = rotated(truth.camera, {0.01, 0.005, 0.02});
    const Calibration after = solve_floor(matches_of(truth), before).calibration.value();
    EXPECT_EQ(after.known, Known::space);
    EXPECT_LT(error_from_truth(after, truth, 1.5), 2);

    before = to_floor_frame(truth, truth.camera.forward);
    before.known = Known::lenses;
    EXPECT_LT(error_from_truth(solve_floor(matches_of(truth), before).calibration.value(), truth, 1.5), 2);

    truth.projector.focal = truth.projector.focal * 1.2;
    const CalibrationResult zoomed = solve_floor(matches_of(truth), after);
    EXPECT_EQ(zoomed.calibration.value().known, Known::plane);
    EXPECT_LT(error_from_truth(*zoomed.calibration, truth), 0.5);
    EXPECT_THAT(zoomed.advice, testing::Contains(HasSubstr("3D")));
}

TEST(Floor, DegenerateScenesAreRefused) {
    const Calibration truth = true_lenses({});
    Matches line = matches_of(truth), scattered = line;
    std::erase_if(line.points, [](const Match& match) { return std::abs(match.camera.x - match.camera.y) > 5; });
    EXPECT_THAT(solve_floor(line).summary, HasSubstr("in a line"));
    std::minstd_rand random;
    for (Match& match : scattered.points) match.projector.x += noise(random, 30);
    EXPECT_FALSE(solve_floor(scattered).accepted);
    EXPECT_THAT(solve_raised(matches_of(truth), truth, {}).summary, HasSubstr("no raised board"));
}

TEST(RaisedBoard, ShowsWhichWayIsUpToACameraInFront) {
    const Calibration truth = true_lenses({.mounting = Mounting::front});
    const Calibration floor = solve_floor(matches_of(truth)).calibration.value();
    const Matches raised =
        matches_of(truth, [](Vec2 pixel) { return Box{220, 230, 440, 330}.contains(pixel) ? 0.7 : 0; });
    const CalibrationResult result = solve_raised(raised, floor, {0.7, 3});
    ASSERT_TRUE(result.accepted) << result.summary;
    EXPECT_LT(error_from_truth(*result.calibration, truth, 1.5), 2);
    EXPECT_EQ(depth_problem({DepthOptions::Mode::feet}, make_venue(result.calibration).cameras[0]), "");
    EXPECT_LT(error_from_truth(solve_raised(raised, *result.calibration, {0.7}).calibration.value(), truth, 1.5), 2);
}

TEST(Lenses, FlatOrParallelPosesAreRefused) {
    const Calibration truth = true_lenses({});
    for (const double rise_m : {0.0, 0.3}) {
        std::vector<BoardView> views;
        std::minstd_rand random;
        for (int pose = 0; pose < 4; ++pose) {
            BoardView& view = views.emplace_back(BoardView{.scene = matches_of(truth)});
            for (int i = 0; i < 63; ++i) {
                const auto [row, column] = std::div(i, 9);
                const Vec2 place = view.object_points.emplace_back(Vec2{column * 0.04, row * 0.04});
                const Vec3 point = rotated(Vec3{place.x - 0.2, place.y - 0.1, pose * rise_m}, {0, 0, 1.0 * pose});
                view.corners.push_back({truth.camera.project(point) + Vec2{noise(random, 0.1), noise(random, 0.1)},
                                        truth.projector.project(point)});
            }
        }
        const CalibrationResult result = solve_lenses(views);
        EXPECT_FALSE(result.calibration);
        EXPECT_THAT(result.summary, HasSubstr("too alike"));
        EXPECT_THAT(solve_lenses(std::span(views).first(2)).summary, HasSubstr("from 3"));
    }
}

TEST(ByHand, CrossesGiveACalibrationThatCanBeNudged) {
    const Calibration truth = true_lenses({});
    const auto matched = [&](int count) {
        Matches matches{truth.camera.size, truth.projector.size};
        for (int i = 0; i < count; ++i) {
            const Vec2 lit = cross_centre(cross_pattern(matches.projector, count), i);
            matches.points.push_back({transfer(truth.projector, truth.camera, lit, {}), lit});
        }
        return matches;
    };
    const Calibration four = solve_by_hand(matched(4)).calibration.value();
    EXPECT_LT(error_from_truth(four, truth), 4);
    EXPECT_LT(error_from_truth(solve_by_hand(matched(4), truth).calibration.value(), truth), 0.1);
    EXPECT_LT(error_from_truth(solve_by_hand(matched(9)).calibration.value(), truth), 0.5);
    EXPECT_TRUE(solve_by_hand(matched(5)).accepted);

    Matches crossed = matched(4), line = crossed;
    std::swap(crossed.points[0].camera, crossed.points[1].camera);
    EXPECT_THAT(solve_by_hand(crossed).summary, HasSubstr("disagree"));
    line.points[1].camera = (line.points[0].camera + line.points[2].camera) * 0.5;
    EXPECT_THAT(solve_by_hand(line).summary, HasSubstr("in a line"));
    EXPECT_THAT(solve_by_hand(matched(3)).summary, HasSubstr("four"));
}

TEST(Resolutions, AreRescaledOrRefused) {
    const Calibration truth = true_lenses({}), doubled = rescale_calibration(truth, {1280, 960}, {512, 384});
    EXPECT_LT((doubled.map({200, 100}, {}) * 2 - truth.map({100, 50}, {})).length(), 1e-6);
    EXPECT_THAT(error_from([&] { rescale_calibration(truth, {1280, 720}, {}); }), HasSubstr("camera at 640x480"));
    EXPECT_THAT(error_from([&] { rescale_calibration(truth, {}, {1920, 1080}); }), HasSubstr("projector at 1024x768"));
}

}  // namespace
}  // namespace followspot::test
