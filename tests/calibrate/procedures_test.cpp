#include <gmock/gmock.h>

#include "calibrate/fitting.h"
#include "tests/calibrate/truth.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;
using Known = Calibration::Known;

/// Expects it to be accepted, and records how far it is from the truth.
Calibration floor_of(SimRig& rig, double allowed_px, const std::optional<Calibration>& previous = {}) {
    const CalibrationResult result = calibrate_floor(rig, previous);
    EXPECT_TRUE(result.accepted) << result.summary;
    const double error_px = error_from_truth(result.calibration.value(), rig.truth());
    EXPECT_LT(error_px, allowed_px);
    EXPECT_LT(rig.elapsed(), 30s);
    std::cout << error_px << " px from the truth in " << to_seconds(rig.elapsed()) << " s. " << result.summary << '\n';
    return *result.calibration;
}

TEST(Automatic, FindsTheFloorAndTheDelayAmongClutterAndMovingProps) {
    SimRig rig({.scene = make_scene("demo"), .camera_hz = 29, .display_delay = 41ms});
    rig.placed = {plain_board({0.45, 0.3, 0.4}, {0.3, 0.3}), plain_board({-0.5, -0.35, 0.15}, {0.25, 0.2})};
    const Calibration found = floor_of(rig, 0.5);
    EXPECT_EQ(found.known, Known::plane);
    EXPECT_NEAR(to_ms(found.light_delay.value()), 41, 2) << "the camera's own 32 ms are in its time stamps";
}

TEST(Automatic, DisplayDelaysAndDroppedFramesGiveTheSameSolution) {
    for (const int delay_ms : {0, 70, 250}) {
        StageOptions stage = small_stage();
        stage.display_delay = delay_ms * 1ms;
        stage.camera_hz = 29;
        stage.dropped_share = 0.2;
        SimRig rig(stage);
        EXPECT_NEAR(to_ms(floor_of(rig, 0.15).light_delay.value()), delay_ms, 2);
    }
}

TEST(Automatic, CopesWithAGainThatCannotBeLockedClippingAndASmallProjection) {
    for (const Exposure& exposure : {Exposure{.ambient = 0.03, .mono = true, .auto_gain = true, .lockable = false},
                                     Exposure{.ambient = 0.03, .gain = 25, .mono = true, .defocus = 1}}) {
        StageOptions stage{.camera_hz = 15, .exposure = exposure, .lenses = true_lenses({})};
        stage.lenses->camera.focal = {475, 475};
        SimRig rig(stage);
        const Box lit = projected_area(floor_of(rig, 1));
        EXPECT_NEAR(lit.area(), 0.2, 0.03);
    }
}

TEST(Automatic, RefusesWithTheCauseWhenTheCameraSeesNoPattern) {
    StageOptions blind = small_stage(), dazzled = small_stage();
    blind.infrared = true;
    blind.scene = make_scene("demo");
    dazzled.exposure.gain = 100;
    for (const StageOptions& stage : {blind, dazzled}) {
        SimRig rig(stage);
        const CalibrationResult result = calibrate_floor(rig);
        EXPECT_FALSE(result.accepted || result.calibration);
        EXPECT_THAT(result.summary, HasSubstr("projector is on"));
    }
}

TEST(RaisedBoard, LensesThirtyCentimetresApartLightThingsAtAnyHeight) {
    StageOptions stage{.camera_hz = 15, .exposure = {.mono = true}, .lenses = true_lenses({})};
    stage.lenses->projector.position = {0.26, 0, 2.4};
    stage.lenses->projector.aim_at({0, 0, 0});
    SimRig rig(stage);
    const Calibration floor = floor_of(rig, 0.5);
    EXPECT_GT(error_from_truth(floor, rig.truth(), 0.3), 20);
    rig.placed = {plain_board({0.05, 0, 0.25}, {0.6, 0.42})};
    const CalibrationResult result = calibrate_raised(rig, floor, {0.25});
    ASSERT_TRUE(result.accepted) << result.summary;
    for (const double height_m : {0.0, 0.1, 0.3}) {
        const double error_px = error_from_truth(*result.calibration, rig.truth(), height_m);
        std::cout << error_px << " px at " << height_m << " m\n";
        EXPECT_LT(error_px, 2);
    }
}

TEST(Check, TellsInSecondsWhetherTheRigWasBumped) {
    for (const double turn : {0.0, 0.006, 0.1}) {
        StageOptions stage = small_stage();
        const Calibration before = *stage.lenses;
        stage.scene = make_scene("demo");
        stage.lenses->camera = rotated(before.camera, {turn, 0, 0});
        SimRig rig(stage);
        const CalibrationResult result = check_alignment(rig, before);
        EXPECT_EQ(result.accepted, turn == 0) << result.summary;
        EXPECT_LT(rig.elapsed(), 4s);
        if (turn < 0.01) {
            EXPECT_NEAR(result.error_px, turn * before.projector.focal.x, 0.6);
        }
    }
}

TEST(Latency, IsTheSameWhateverTheCamerasOwnDelay) {
    for (const Duration camera_delay : {5ms, 90ms}) {
        StageOptions stage = small_stage();
        stage.camera_delay = camera_delay;
        stage.camera_hz = 29;
        SimRig rig(stage, 120);
        EXPECT_NEAR(to_ms(measure_latency(rig, rig.truth()).calibration.value().light_delay.value()), 20, 2);
    }
}

}  // namespace
}  // namespace followspot::test
