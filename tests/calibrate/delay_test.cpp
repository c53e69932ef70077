#include <gmock/gmock.h>

#include "calibrate/pattern_capture.h"
#include "tests/calibrate/truth.h"

namespace followspot::test {
namespace {

/// The delay needs few pixels.
StageOptions tiny_stage(double camera_hz, Duration exposure_time, Duration readout) {
    StageOptions stage = small_stage();
    stage.lenses = rescale_calibration(*stage.lenses, {64, 48}, {128, 96});
    stage.camera_hz = camera_hz;
    stage.exposure.time = exposure_time;
    stage.exposure.readout = readout;
    return stage;
}

void expect_true(const DelayMeasurement& delay, Duration truth) {
    EXPECT_LE(to_ms(abs(delay.time - truth)), std::max(2.0, to_ms(delay.uncertainty)));
}

class InStep : public testing::TestWithParam<double> {};

TEST_P(InStep, TheDelayIsAcceptedAndAsNearTheTruthAsItSaysAtEveryPhase) {
    struct Camera {
        const char* name;
        Duration time, readout, jitter;
    };
    for (const auto& [name, time, readout, jitter] :
         {Camera{"webcam", 8ms, 12ms, 1ms}, Camera{"short global shutter", 1ms, {}, {}}}) {
        double worst_ms = 0, widest_ms = 0;
        for (int phase = 0; phase < 10; ++phase) {
            SCOPED_TRACE(text(name, " at phase ", phase));
            StageOptions stage = tiny_stage(GetParam(), time, readout);
            stage.stamp_jitter = jitter;
            stage.camera_phase = from_seconds((phase + 0.3) / 10 / GetParam());
            SimRig rig(stage, 60);
            const CalibrationResult result = measure_latency(rig, {});
            ASSERT_TRUE(result.accepted) << result.summary;
            const double stated_ms = std::stod(result.summary.substr(result.summary.find("+/-") + 3));
            const Duration found = result.calibration.value().light_delay.value();
            expect_true({found, from_ms(stated_ms)}, stage.display_delay);
            EXPECT_LT(stated_ms, 9.5);
            worst_ms = std::max(worst_ms, to_ms(abs(found - stage.display_delay)));
            widest_ms = std::max(widest_ms, stated_ms);
        }
        std::cout << name << ": at most " << worst_ms << " ms off, and at most " << widest_ms << " ms stated\n";
    }
}

INSTANTIATE_TEST_SUITE_P(CameraRates, InStep, testing::Values(30, 60, 59.94));

TEST(Delay, TheStagesCameraRunsAtTheRateThatItIsGiven) {
    SimRig rig(tiny_stage(60, {}, {}));
    const TimePoint first = rig.next_frame().exposure;
    EXPECT_EQ(rig.next_frame().exposure - first, from_seconds(1.0 / 60));
}

TEST(Delay, ACameraAtAnotherRateAlsoGivesItsRollingShutter) {
    for (const Duration readout : {0ms, 12ms, 30ms}) {
        StageOptions stage = tiny_stage(25.3, 10ms, readout);
        stage.stamp_jitter = 1ms;
        SimRig rig(stage);
        const CalibrationResult result = measure_latency(rig, {});
        EXPECT_NEAR(to_ms(result.calibration.value().light_delay.value()), 20, 1) << result.summary;
        EXPECT_NEAR(to_ms(result.calibration.value().readout), to_ms(readout), 2);
        EXPECT_THAT(result.advice, testing::IsEmpty());
    }
}

TEST(Delay, IncludesLateStampsAndADisplayThatIsARefreshLate) {
    for (const double late_share : {0.0, 0.15, 1.0}) {
        StageOptions stage = tiny_stage(30, 16ms, 25ms);
        stage.stamp_lag = 28ms;
        stage.late_share = late_share;
        SimRig rig(stage);
        expect_true(measure_delay(rig), 48ms + from_seconds(std::round(late_share) / 60));
    }
}

TEST(Delay, IsFoundThoughAutomaticExposureSlowsTheCamera) {
    StageOptions stage = tiny_stage(60, 8ms, 12ms);
    stage.exposure.ambient = 0.03;
    stage.exposure.auto_gain = true;
    stage.exposure.lockable = false;
    stage.exposure.longest_time = 30ms;
    SimRig rig(stage);
    expect_true(measure_delay(rig), stage.display_delay);
    const TimePoint first = rig.next_frame().exposure;
    EXPECT_NEAR(to_ms(rig.next_frame().exposure - first), 33.3, 0.1);
}

TEST(GrayCodes, AreCapturedOnlyOnceTheyHaveSettled) {
    for (const double persistence : {0.0, 0.5, 0.7}) {
        StageOptions stage = tiny_stage(30, 33ms, 30ms);
        stage.exposure.persistence = persistence;
        stage.exposure.noise = 0;
        stage.late_share = 0.3;
        SimRig rig(stage);
        PatternCapture capture(rig);
        for (const Pattern& pattern : gray_codes(rig.output_size())) {
            const Frame captured = capture.capture(pattern);
            Frame settled;
            for (int frame = 0; frame < 20; ++frame) settled = rig.next_frame();
            const auto pixels = [](const Frame& frame) { return std::span(frame.pixels.get(), std::size_t{64} * 48); };
            const auto [darkest, brightest] = std::ranges::minmax(pixels(settled));
            int left = 0;
            for (std::size_t i = 0; i < pixels(settled).size(); ++i)
                left = std::max(left, std::abs(pixels(captured)[i] - pixels(settled)[i]));
            ASSERT_LE(left, 8) << "of " << brightest - darkest << " levels, with a persistence of " << persistence;
        }
    }
}

}  // namespace
}  // namespace followspot::test
