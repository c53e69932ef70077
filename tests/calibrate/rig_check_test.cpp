#include <gmock/gmock.h>

#include <random>

#include "calibrate/rig_findings.h"
#include "tests/calibrate/truth.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A made-up display and GPU.
struct Display {
    double hz = 60;
    bool vsync = true;
    double late_share = 0;  ///< Of the frames, those that it shows a refresh late.
    Duration draw = 2ms;
    double slow_share = 0;  ///< Of the frames, those that take ten times as long to draw.
};

/// What the render thread records when the real pacer drives that display.
std::vector<FrameRecord> frames_on(const Display& display, Duration length) {
    const Duration period = from_seconds(1 / display.hz);
    Pacer pacer(from_seconds(1.0 / 60), true);
    std::minstd_rand random;
    const auto lateness = [&] { return scaled(200us, std::uniform_real_distribution()(random)); };
    std::vector<FrameRecord> frames;
    const TimePoint start = TimePoint() + 1h;
    for (TimePoint now = start - 3s; now < start + length;) {
        FrameRecord frame{.wake = pacer.plan(now).wake + lateness(), .nominal_hz = 60};
        frame.draw_end = frame.wake + display.draw * (std::bernoulli_distribution(display.slow_share)(random) ? 10 : 1);
        pacer.drawn(frame.draw_end);
        const long refresh = frame.draw_end.time_since_epoch() / period +
                             (std::bernoulli_distribution(display.late_share)(random) ? 2 : 1);
        now = frame.swap_end = (display.vsync ? TimePoint() + refresh * period : frame.draw_end) + lateness();
        frame.presentation = pacer.swapped(frame.draw_end, now);
        frame.period = pacer.period();
        frame.vsync = pacer.has_vsync();
        if (frame.wake >= start) frames.push_back(frame);
    }
    return frames;
}

/// A good rig, until a test plants a fault. The check is told only what a real one's drivers would say.
class RigCheck : public testing::Test {
protected:
    RigCheck() {
        stage.camera_hz = 60;
        stage.lenses = rescale_calibration(*stage.lenses, {160, 120}, {256, 192});
        stage.stamp_jitter = 300us;
        stage.exposure.time = 4ms;
        stage.exposure.readout = 10ms;
        told.source.nominal_fps = 60;
        told.observer.name = "blobs";
    }

    /// The topics of the faults.
    std::vector<std::string> faults() {
        SimRig rig(stage);
        const auto read = [&](Duration length) {
            ShowReadings readings = told;
            readings.frames = frames_on(display, length);
            return readings;
        };
        measured = measure_rig(rig, read, 20s);
        EXPECT_LT(rig.elapsed(), 60s);
        const std::vector<Finding> findings = judge_rig(measured);
        words = findings_text(findings);
        std::vector<std::string> topics;
        for (const Finding& finding : findings) {
            if (!finding.remedy.empty()) topics.push_back(finding.topic);
        }
        return topics;
    }

    StageOptions stage = small_stage();
    Display display;
    ShowReadings told{.assumed_delay = 20ms, .has_window = true};
    RigMeasurements measured;
    std::string words;
};

TEST_F(RigCheck, AGoodRigHasNoFault) {
    stage.scene = make_scene("demo");
    for (const double camera_hz : {60.0, 59.94, 30.0}) {
        told.source.nominal_fps = std::round(stage.camera_hz = camera_hz);
        EXPECT_THAT(faults(), IsEmpty()) << words;
        EXPECT_NEAR(measured.camera.fps, camera_hz, 0.03);
        EXPECT_NEAR(measured.projector.rate_hz, 60, 0.02);
    }
}

TEST_F(RigCheck, NamesADisplayWithNoVsync) {
    display.vsync = false;
    EXPECT_THAT(faults(), ElementsAre("vsync")) << words;
}

TEST_F(RigCheck, NamesFramesThatFollowAnotherDisplay) {
    display.hz = 144;
    EXPECT_THAT(faults(), ElementsAre("refresh")) << words;
}

TEST_F(RigCheck, NamesMissedFramesAndTheirCause) {
    display.late_share = 0.01;
    EXPECT_THAT(faults(), ElementsAre("frames")) << words;
    EXPECT_THAT(words, HasSubstr("drawing was quick enough"));
    display = {.draw = 20ms};
    EXPECT_THAT(faults(), ElementsAre("refresh")) << words;
    EXPECT_THAT(words, HasSubstr("because drawing takes 20 ms"));
    display = {.slow_share = 0.01};
    EXPECT_THAT(faults(), ElementsAre("frames")) << words;
    EXPECT_THAT(words, HasSubstr("drawing took too long"));
}

TEST_F(RigCheck, NamesACameraThatIsSlowerThanItPromises) {
    stage.camera_hz = 30;
    EXPECT_THAT(faults(), ElementsAre("camera")) << words;
    EXPECT_THAT(words, HasSubstr("30.0 frames a second, where it promises 60"));
}

TEST_F(RigCheck, NamesAWebcamThatSlowsDownInTheDark) {
    stage.exposure = {.ambient = 0.05, .mono = true, .auto_gain = true, .time = 5ms, .longest_time = 45ms};
    EXPECT_THAT(faults(), testing::IsSupersetOf({"camera", "exposure"})) << words;
    EXPECT_THAT(words, HasSubstr("where it promises 60"));
}

TEST_F(RigCheck, NamesACameraThatLosesFrames) {
    stage.dropped_share = 0.1;
    EXPECT_THAT(faults(), ElementsAre("camera")) << words;
    EXPECT_THAT(words, HasSubstr("lost on the way"));
}

TEST_F(RigCheck, NamesUnevenTimeStamps) {
    stage.stamp_jitter = 3ms;
    EXPECT_THAT(faults(), ElementsAre("jitter")) << words;
}

TEST_F(RigCheck, NamesAnAutomaticExposureThatTheCameraDeniesHaving) {
    stage.exposure.auto_gain = true;
    told.source.automatic_exposure = false;
    EXPECT_THAT(faults(), ElementsAre("exposure")) << words;
}

TEST_F(RigCheck, NamesASlowProjectorAndAShowThatDoesNotAllowForIt) {
    stage.display_delay = 90ms;
    EXPECT_THAT(faults(), ElementsAre("delay", "aim")) << words;
    EXPECT_THAT(words, HasSubstr("trails behind"));
}

TEST_F(RigCheck, NamesACompositorAndASlowBackEnd) {
    told.composited = true;
    told.inference = 80ms;
    EXPECT_THAT(faults(), ElementsAre("compositor", "back end")) << words;
}

TEST_F(RigCheck, ACameraThatSeesNoProjectionIsStillTimed) {
    stage.infrared = true;
    EXPECT_THAT(faults(), ElementsAre("delay")) << words;
    EXPECT_NEAR(measured.camera.fps, 60, 0.03);
    EXPECT_THAT(words, HasSubstr("saw no projection"));
}

}  // namespace
}  // namespace followspot::test
