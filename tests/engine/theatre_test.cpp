// A running show under a lighting desk, with zones and opening hours.

#include "tests/engine/live_fixture.h"

namespace followspot::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

using Theatre = LiveFixture;

TEST_F(Theatre, ADeskBlacksOutAndAWrongPatchLeavesTheOldOneAtWork) {
    const int dmx_port = free_port();
    const auto blacks_out = [&](bool on) {
        return soon([&] {
            desk.send_packet(dmx_port, "Art-Net\0\0\x50\0\x0E\0\0\0\0\0\x02\xFF"s + (on ? '\xFF' : '\0'));
            return running().blackout == on;
        });
    };
    set("network.artnet_port", 1.0 * dmx_port);
    EXPECT_TRUE(blacks_out(true));
    set("dmx.patch", "1-2: dimmer; 2: blackout");
    ASSERT_TRUE(soon([&] { return said().find("overlap on channel 2") != std::string::npos; }));
    EXPECT_TRUE(blacks_out(false));
}

TEST_F(Theatre, AZoneActsOnWhatIsTrackedAndIsListedAmongTheConnections) {
    set("zones.areas", "Left: -1,-1,0,1");
    set("zones.events", "Left occupied: dimmer 0.25");
    EXPECT_TRUE(soon([&] { return running().dimmer == 0.25; }));
    EXPECT_TRUE(soon([&] {
        const Connections all = live.control()->connections;
        return all.back().name == "Zone Left" && all.back().last_message.ends_with("1 inside");
    }));
}

TEST_F(Theatre, AShowStartsWithAPortInUseAndAnImpossibleSchedule) {
    Show show = live.show();
    show.settings.osc_port = 0;
    show.settings.sacn_port = desk.port();
    show.settings.schedule.hours = "Mon 10:00-25:00";
    const LiveShow second(show, headless_options(), messages.notify());
    ASSERT_TRUE(soon([&] { return said().find("'25:00' is not a time") != std::string::npos; }));
    EXPECT_TRUE(soon([&] { return said().find("it is in use") != std::string::npos; }));
    EXPECT_THAT(said(), HasSubstr("the show goes on without it"));
}

}  // namespace
}  // namespace followspot::test
