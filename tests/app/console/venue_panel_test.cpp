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

}  // namespace
}  // namespace followspot::test
