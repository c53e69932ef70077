#include <gmock/gmock.h>

#include <random>

#include "core/text.h"
#include "show/calibration_file.h"
#include "sim/stage_calibration.h"
#include "tests/calibrate/truth.h"
#include "tests/support/files.h"
#include "track/depth_estimator.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

class Stages : public testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(Stages, TheBuiltInCalibrationIsWhatTheProcedureFinds) {
    const auto [scene_name, file] = GetParam();
    const Scene scene = make_scene(scene_name);
    const Calibration truth = true_lenses(scene);
    const CalibrationResult verdict = calibrate_stage({.scene = scene, .camera_hz = 10, .exposure = {.mono = true}});
    ASSERT_TRUE(verdict.accepted) << verdict.summary;
    const Calibration& found = *verdict.calibration;
    const std::string remade = testing::TempDir() + file;
    write_file(remade, calibration_text(found));
    std::cout << verdict.summary << "; from the truth " << error_from_truth(found, truth) << " px, and "
              << error_from_truth(found, truth, scene.height_m) << " at the props\n";
    EXPECT_LT(error_from_truth(found, truth), 0.5);
    EXPECT_LT(error_from_truth(found, truth, scene.height_m), 0.5);
    EXPECT_NEAR(found.projector.focal.x / truth.projector.focal.x, 1, 0.02);
    EXPECT_NEAR(found.projector.centre.y, truth.projector.centre.y, 20);
    EXPECT_NEAR(found.camera.position.z / truth.camera.position.z, 1, 0.03);
    ASSERT_LT(error_from_truth(stage_calibration(scene), found, scene.height_m), 0.1)
        << "if the procedure has changed, copy " << remade << " to resources/calibrations";
    std::filesystem::remove(remade);
}

INSTANTIATE_TEST_SUITE_P(Each, Stages,
                         testing::Values(std::pair("demo", "table.toml"), std::pair("walkers", "hall.toml"),
                                         std::pair("front", "front.toml")));

/// Tracks as a detector with a little noise would give them, lit through the built-in calibration.
class Depth : public testing::Test {
protected:
    void start(const char* scene_name, const Settings& settings) {
        scene = make_scene(scene_name);
        truth = true_lenses(scene);
        found = stage_calibration(scene);
        world->venue = std::make_shared<const Venue>(make_venue(found));
        world->class_names = make_class_names({"Card"});
        EXPECT_EQ(depth_problem(depth_options(settings), world->venue->cameras[0]), "");
        depths.configure(world->venue->cameras[0], depth_options(settings));
        world->framings[0].to_sensor = {{}, {1.0 / truth.camera.size.width, 0}, {0, 1.0 / truth.camera.size.height}};
    }

    Track& see(std::size_t index, std::span<const Vec3> outline, double seconds) {
        Box box{1e6, 1e6, -1e6, -1e6};
        for (const Vec3 point : outline) {
            const Vec2 pixel = truth.camera.project(point) + Vec2{noise(random), noise(random)};
            const Box dot = box_around(pixel, {});
            box = {std::min(box.x0, dot.x0), std::min(box.y0, dot.y0), std::max(box.x1, dot.x1),
                   std::max(box.y1, dot.y1)};
        }
        world->tracks.resize(index + 1);
        Track& track = world->tracks[index] = {.id = static_cast<std::uint32_t>(index + 1),
                                               .measured = box,
                                               .size = box.size(),
                                               .seen = TimePoint() + from_seconds(seconds)};
        track.path.points.fill(box.centre());
        return track;
    }

    /// How far from a point of the object the light passes that is meant for it.
    double miss_m(const Track& track, Vec3 point) const {
        const Vec2 lit = world->sightline(track).to_output(truth.camera.project(point));
        const Vec3 beam =
            truth.projector.ray({lit.x * truth.projector.size.width, lit.y * truth.projector.size.height});
        return beam.cross(point - truth.projector.position).length();
    }

    Scene scene;
    Calibration truth, found;
    DepthEstimator depths;
    std::shared_ptr<WorldState> world = std::make_shared<WorldState>();
    std::minstd_rand random;
    std::normal_distribution<double> noise{0, 0.7};
};

TEST_F(Depth, FromTheFrontLightLandsWithinFiveCentimetresAlsoInJumps) {
    start("front", {.depth = "feet"});
    double worst_m = 0;
    for (int frame = 60; frame < 500; ++frame) {
        const std::vector<StageObject> figures = scene.props_at(frame / 30.0);
        for (std::size_t i = 0; i < figures.size(); ++i) {
            const Vec3 middle = figures[i].centre;
            see(i,
                std::array{middle + Vec3{0, -0.1, -0.9}, middle + Vec3{0, 0, 0.82}, middle - figures[i].across,
                           middle + figures[i].across},
                frame / 30.0);
        }
        depths.locate(*world, 0);
        for (std::size_t i = 0; i < figures.size(); ++i) {
            for (const double up_m : {-0.8, 0.0, 0.8})
                worst_m = std::max(worst_m, miss_m(world->tracks[i], figures[i].centre + Vec3{0, 0, up_m}));
        }
    }
    std::cout << "at worst " << worst_m << " m\n";
    EXPECT_LT(worst_m, 0.05);
}

TEST_F(Depth, AnUprightPlaneIsWhereTheOperatorPutsIt) {
    start("front", {.depth = "upright", .upright_m = 7});
    const Vec3 head{-0.3, 7, 1.7};
    const Track& track = see(0, std::array{head}, 0);
    depths.locate(*world, 0);
    EXPECT_LT(miss_m(track, head), 0.02);
}

TEST_F(Depth, AClassHasItsOwnHeightOrAKnownSize) {
    StageObject card = plain_board({0.1, 0, 1.1}, {0.3, 0.2});
    for (const Settings& settings : {Settings{.height_m = 0.2, .heights = "ball=3, card = 1.1"},
                                     Settings{.sizes = "CARD=0.3"}, Settings{.height_m = 1.1}}) {
        start("demo", settings);
        const Track& track = see(0, card.corners(), 0);
        EXPECT_GT(miss_m(track, card.centre), 0.02);
        depths.locate(*world, 0);
        EXPECT_LT(miss_m(track, card.centre), 0.002);
        EXPECT_NEAR(track.position.z, card.centre.z, 0.05);
    }
}

TEST(DepthSettings, SayWhatIsWrongAndWhatTheCalibrationCannotDo) {
    EXPECT_THAT(error_from([] { depth_options({.heights = "card:1"}); }), HasSubstr("depth.heights"));
    EXPECT_THAT(error_from([] { depth_options({.sizes = "card=0"}); }), HasSubstr("depth.sizes"));
    EXPECT_EQ(depth_problem(depth_options({}), {}), "");
    EXPECT_THAT(depth_problem(depth_options({.height_m = 1}), VenueCamera()), HasSubstr("raised board"));
    EXPECT_THAT(depth_problem(depth_options({.depth = "feet"}), make_venue(true_lenses({})).cameras[0]),
                HasSubstr("looks down"));
}

}  // namespace
}  // namespace followspot::test
