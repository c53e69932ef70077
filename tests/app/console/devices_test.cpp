// The console on a show with several cameras and outputs.

#include <QComboBox>

#include "calibrate/solvers.h"
#include "core/text.h"
#include "show/areas.h"
#include "show/calibration_file.h"
#include "show/user_folders.h"
#include "sim/venue_scene.h"
#include "tests/app/console/console_fixture.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

class ConsoleDevices : public Console {
protected:
    void choose_the_second_of_each() {
        program.choose_in_box("Camera choice", "Camera 2");
        program.choose_in_box("Output choice", "Output 2");
        ASSERT_TRUE(program.soon([&] { return snapshot.devices == DevicePair{1, 1} && snapshot.sensor.pixels; }));
    }

    void drag(const QString& name, Vec2 from, Vec2 to) {
        PictureView& view = program.view(name);
        QTest::mousePress(&view, Qt::LeftButton, {}, view.point_of(from).toPoint());
        QTest::mouseRelease(&view, Qt::LeftButton, {}, view.point_of(to).toPoint());
    }

    std::string verdict_of(const QString& method) {
        program.soon([&] { return program.shown<QWidget>(method).isEnabled(); });
        program.click(method);
        program.click("Start");
        return program.shown<QLabel>("Summary").text().toStdString();
    }

    Program program{FOLLOWSPOT_SOURCE "/examples/venue.toml", {{"model.file", "none"}, {"sim.camera_hz", 10.0}}};
    const Settings& settings = program.console.show().settings;
    const Snapshot& snapshot = program.console.snapshot();
};

TEST_F(Console, WithOneCameraAndOneOutputThereIsNothingToChoose) {
    Program program({}, light);
    const auto is_offered = [&](const char* name) {
        return std::ranges::any_of(program.window.findChildren<QComboBox*>(name), &QWidget::isVisible);
    };
    EXPECT_FALSE(is_offered("Camera choice") || is_offered("Output choice"));
    program.console.edit("a second output", [](Show& show) {
        show.settings.outputs.push_back(show.settings.outputs[0]);
        show.settings.outputs[1].size = {80, 60};
    });
    program.choose_in_box("Output choice", "Output 2");
    EXPECT_FALSE(is_offered("Camera choice"));
    EXPECT_TRUE(program.soon([&] { return program.console.snapshot().output_size == Size{80, 60}; }));
    program.console.undo();
    EXPECT_EQ(program.console.devices(), DevicePair());
    EXPECT_FALSE(is_offered("Output choice"));
}

TEST_F(Console, AZoneThatIsDrawnOnAnOutputWithAnAreaLiesInThatPartOfThePicture) {
    Overrides flags = light;
    flags.emplace_back("output.area", "0.5,0,1,1");
    Program program({}, flags);
    ASSERT_TRUE(program.soon([&] { return program.console.snapshot().beam().area.x0 > 0; }));
    PictureView& output = program.view("Projector output");
    program.click("Zone");
    QTest::mousePress(&output, Qt::LeftButton, {}, output.point_of({0.2, 0.2}).toPoint());
    QTest::mouseRelease(&output, Qt::LeftButton, {}, output.point_of({0.8, 0.8}).toPoint());
    EXPECT_NEAR(areas_in(program.console.show(), AreaKind::zone).at(0).corners[0].x, 0.6, 0.01);
    EXPECT_NEAR(program.console.snapshot().sensor_to_output({0.75, 0.5}).x, 0.5, 1e-3);
}

TEST_F(ConsoleDevices, TheViewsShowTheChosenPairAndAreasAreDrawnOnIt) {
    choose_the_second_of_each();
    EXPECT_FALSE(program.window.isWindowModified());
    EXPECT_TRUE(program.soon([&] { return program.view("Simulated stage").picture().pixels != nullptr; }));
    EXPECT_TRUE(program.soon([&] {
        program.console.refresh();
        return snapshot.sensor.pixels == program.live.engine().capture(1).sensor.get().pixels;
    }));
    const PinholeModel camera = venue_camera(1, 2), projector = venue_projector(1, 2);
    const Vec2 lit = transfer(camera, projector, {camera.size.width / 2.0, camera.size.height / 2.0},
                              snapshot.status.world->venue->surfaces.front());
    const Vec2 place = snapshot.sensor_to_output({0.5, 0.5});
    EXPECT_LT((place - Vec2{lit.x / projector.size.width, lit.y / projector.size.height}).length(), 0.01);
    EXPECT_LT((snapshot.output_to_sensor(place) - Vec2{0.5, 0.5}).length(), 0.01);

    program.click("Keep out");
    drag("Projector output", {0.1, 0.1}, {0.4, 0.4});
    program.click("Ignore");
    drag("Camera view", {0.6, 0.6}, {0.9, 0.9});
    EXPECT_THAT(settings.outputs[1].keep_out, testing::StartsWith("Keep-out 1: "));
    EXPECT_THAT(settings.cameras[1].ignore, testing::StartsWith("Ignored 1: "));
    EXPECT_EQ(settings.outputs[0].keep_out + settings.cameras[0].ignore, "");
    program.click_tab("Areas");
    program.photograph("second-devices");
    program.click_item("Area list", "Keep-out 1");
    program.click("Remove area");
    EXPECT_EQ(settings.outputs[1].keep_out, "");
}

TEST_F(ConsoleDevices, ThePreviewPutsASurfaceWhereTheChosenOutputDoes) {
    program.console.draws_cues = true;
    program.choose_in_box("Output choice", "Output 2");
    program.click_cue(1);
    program.press(Qt::Key_Space);
    const auto lit_place = [](const Frame& picture) -> std::optional<Vec2> {
        const std::optional<Vec2> centre = centre_of_light(picture);
        return centre ? std::optional(Vec2{centre->x / picture.size.width, centre->y / picture.size.height}) : centre;
    };
    const auto agrees_with = [&](std::size_t output) {
        const std::optional<Vec2> previewed = lit_place(program.view("Cue preview").picture()),
                                  projected = lit_place(program.live.output_picture(output));
        return previewed && projected && (*previewed - *projected).length() < 0.01;
    };
    EXPECT_TRUE(program.soon([&] { return agrees_with(1) && !agrees_with(0); }));
}

TEST_F(ConsoleDevices, WhatToLightHoldsForEveryCamera) {
    ASSERT_THAT(model_folder().string(), testing::StartsWith(home().path("XDG_DATA_HOME")));
    // With files of these names in place, nothing is downloaded.
    std::filesystem::create_directories(model_folder());
    for (const char* name : {"yolo11n-seg.onnx", "yolo11n-pose.onnx"}) write_file(model_folder() / name, "no model");
    program.click_tab("Model");
    program.choose_in_box("What to light", "Outlines and limbs");
    program.click("Download");
    EXPECT_TRUE(program.soon([&] { return settings.cameras[0].observers == "yolo11n-pose"; }));
    EXPECT_EQ(settings.cameras[1].observers, "yolo11n-pose");
}

TEST_F(ConsoleDevices, TrimAndTheCameraAndProjectorPanelsChangeOnlyTheChosenPair) {
    const Settings before = settings;
    choose_the_second_of_each();
    program.click_tab("Trim");
    program.click("→");
    EXPECT_GT(settings.outputs[1].trim_x, 0);
    program.photograph("second-trim");
    program.click("Reset trim");
    EXPECT_EQ(settings, before);
    program.click_tab("Camera");
    program.click("camera.mirror");
    EXPECT_TRUE(settings.cameras[1].mirror);
    program.click_tab("Projector");
    Program::type_into(*program.shown<QWidget>("output.gamma").findChild<QAbstractSpinBox*>(), "2.4");
    EXPECT_EQ(settings.outputs[1].gamma, 2.4);
    EXPECT_EQ(settings.cameras[0], before.cameras[0]);
    EXPECT_EQ(settings.outputs[0], before.outputs[0]);
}

TEST_F(ConsoleDevices, TheWizardChecksTheChosenPairAndLeavesFurtherCamerasToTheVenue) {
    choose_the_second_of_each();
    program.click("Calibrate");
    EXPECT_FALSE(program.shown<QWidget>("Automatic").isEnabled());
    program.photograph("second-wizard", &program.shown<QDialog>("Calibration"));
    EXPECT_THAT(verdict_of("Was it bumped?"), HasSubstr("still good"));
    program.console.choose({});
    EXPECT_EQ(program.console.devices(), (DevicePair{1, 1}));
    program.click("Discard");
    program.click("The whole venue");
    program.click("Start");
    program.shown<QDialog>("Venue calibration");
}

TEST_F(ConsoleDevices, ACalibrationByHandIsShownOnTriedOnAndKeptForTheChosenOutput) {
    program.choose_in_box("Output choice", "Output 2");
    program.click("Calibrate");
    program.click("By hand");
    program.click("Start");
    Engine& engine = program.live.engine();
    const Pattern crosses = engine.output(1).state().pattern;
    ASSERT_EQ(crosses.kind, Pattern::Kind::crosses);
    EXPECT_EQ(engine.output(0).state().pattern.kind, Pattern::Kind::flat);
    auto& view = static_cast<PictureView&>(*program.shown<QDialog>("Calibration").findChild<QWidget*>("Camera view"));
    ASSERT_TRUE(program.soon([&] { return snapshot.sensor.pixels != nullptr; }));
    for (int index = 0; index < crosses.mark_count; ++index) {
        const Vec2 centre = cross_centre(crosses, index);
        view.clicked({centre.x / snapshot.output_size.width, centre.y / snapshot.output_size.height});
    }
    const Calibrations tried = program.live.control()->calibrations;
    EXPECT_EQ(tried[0].value().known, Calibration::Known::space);
    EXPECT_EQ(tried[1].value().known, Calibration::Known::plane);
    program.click("Accept");
    EXPECT_EQ(settings.outputs[0].calibration, "");
    EXPECT_EQ(read_calibration(settings.outputs[1].calibration).known, Calibration::Known::plane);
}

TEST_F(ConsoleDevices, TheTimingStripNamesTheWorstOutput) {
    auto& strip = program.shown<QAbstractButton>("Timing strip");
    ASSERT_TRUE(program.soon([&] { return snapshot.status.outputs[1].run.frames.count > 0; }));
    // Once the outputs have stopped, nothing else writes their records.
    program.live.stop();
    Telemetry& second = program.live.engine().telemetry(1);
    FrameRecord stalled = second.recent(1min).frames.back();
    stalled.presentation.frame_time = 10min;
    stalled.presentation.time += 1s;
    second.frames.push(stalled);
    second.drain();
    program.console.refresh();
    EXPECT_THAT(strip.text().toStdString(), testing::StartsWith("Output 2: Min 0.0 FPS"));
}

TEST(WorstOutput, IsTheLatestInItsOwnRefreshesThenTheOneThatMissedMostThenTheSlowest) {
    const OutputTiming smooth_60{16ms, 17ms}, smooth_120{8ms, 9ms}, late_120{8ms, 16ms, 1}, once_bad{16ms, 17ms, 40};
    EXPECT_EQ(worst_of(std::array{smooth_60, once_bad, late_120}), 2);
    EXPECT_EQ(worst_of(std::array{smooth_60, once_bad, smooth_120}), 1);
    EXPECT_EQ(worst_of(std::array{smooth_120, smooth_60, OutputTiming()}), 1);
}

}  // namespace
}  // namespace followspot::test
