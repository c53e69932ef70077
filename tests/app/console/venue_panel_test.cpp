#include "calibrate/venue_lenses.h"
#include "core/text.h"
#include "show/calibration_file.h"
#include "sim/venue_scene.h"
#include "tests/app/console/console_fixture.h"

namespace followspot::test {
namespace {

TEST_F(Console, TheVenuePanelShowsAPlanAndAddsAndRemovesDevices) {
    Program program(FOLLOWSPOT_SOURCE "/examples/venue.toml", {{"sim.camera_hz", 5.0}});
    program.click_tab("Venue");
    program.shown<QWidget>("venue_plan");
    ASSERT_TRUE(program.soon([&] { return !program.console.snapshot().status.world->tracks.empty(); }));
    program.photograph("venue");
    program.click("Add output");
    EXPECT_TRUE(program.soon([&] { return program.console.snapshot().status.outputs.size() == 3; }));
    program.click("Remove");
    EXPECT_TRUE(program.soon([&] { return program.console.snapshot().status.outputs.size() == 2; }));
    EXPECT_EQ(program.console.show().settings.cameras.size(), 2);
}

TEST_F(Console, AVenueIsCalibratedTapedAndSavedWithTheShow) {
    Program program(FOLLOWSPOT_SOURCE "/examples/venue.toml", {{"model.file", "none"}});
    program.click_tab("Venue");
    program.click("Calibrate the venue");
    program.click("Start the patterns");
    auto& accept = program.shown<QAbstractButton>("Accept");
    auto& start = program.shown<QAbstractButton>("Start the patterns");
    ASSERT_TRUE(program.soon([&] { return start.isEnabled(); }));
    ASSERT_THAT(program.shown<QLabel>("Venue verdict").text().toStdString(), testing::HasSubstr("The error is"));
    EXPECT_FALSE(accept.isEnabled());

    VenueLenses truth{{venue_camera(0, 2), venue_camera(1, 2)}, {venue_projector(0, 2), venue_projector(1, 2)}};
    const auto [first, second] = marks_on_floor(truth);
    truth = with_scale(truth, (second - first).length());
    Program::type_into(program.shown<QWidget>("Length"), fixed((second - first).length(), 3));
    program.photograph("venue-calibration", accept.window());
    program.click("Accept");
    program.choose_in_menu({"File", "Save as..."});
    program.choose_file(scratch.path("venue.toml"));
    ASSERT_TRUE(program.soon([&] { return std::filesystem::exists(scratch.path("venue.toml")); }));

    const Settings& saved = program.console.show().settings;
    EXPECT_EQ(saved.cameras[1].calibration, scratch.path("venue.calibration-camera-2.toml"));
    for (std::size_t index = 0; index < 2; ++index) {
        const Calibration output = read_calibration(saved.outputs[index].calibration);
        const Calibration camera = index == 0 ? output : read_calibration(saved.cameras[index].calibration);
        EXPECT_LT((output.projector.position - truth.projectors[index].position).length(), 0.3) << index;
        EXPECT_LT((camera.camera.position - truth.cameras[index].position).length(), 0.3) << index;
    }
}

}  // namespace
}  // namespace followspot::test
