// A running show under a lighting desk, with zones, opening hours, timecode and followers.

#include "engine/cue_sync.h"
#include "tests/engine/live_fixture.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

using Theatre = LiveFixture;

TEST_F(Theatre, ADeskBlacksOutAndAWrongPatchLeavesTheOldOneAtWork) {
    const int dmx_port = free_port();
    const auto blacks_out = [&](bool on) {
        return soon([&] {
            std::string packet = "Art-Net\0\0\x50\0\x0E\0\0\0\0\0\x02\xFF\0"s;
            if (on) packet.back() = '\xFF';
            desk.send_packet(dmx_port, packet);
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

TEST_F(Theatre, AFollowerLightsItsLeadersWorldHoldsWithoutItAndRejoins) {
    const int link_port = free_tcp_port();
    const std::string address = text("127.0.0.1:", link_port);
    Show show = first;
    show.settings.osc_port = 0;
    show.settings.cameras.front().source = "leader:" + address;
    show.settings.link.leader = address;
    LiveShow follower(show, headless_options(), messages.notify());
    const auto cue = [&] { return follower.control()->cues.running; };
    set("link.port", 1.0 * link_port);
    EXPECT_TRUE(soon([&] {
        const Frame picture = follower.output_picture();
        const std::uint8_t* pixel = pixel_at(picture, {patches[1].x / 320, patches[1].y / 180});
        return pixel != nullptr && pixel[0] + pixel[1] + pixel[2] > 50;
    }));
    live.execute(GoToCue{2});
    set("master.dimmer", 0.5);
    EXPECT_TRUE(soon([&] { return cue() == 2 && follower.control()->live.dimmer == 0.5; }));

    set("link.port", 0.0);
    ASSERT_TRUE(soon([&] { return said().find("the cue holds until it is back") != std::string::npos; }));
    live.execute(GoToCue{1});
    EXPECT_EQ(cue(), 2);
    set("link.port", 1.0 * link_port);
    EXPECT_TRUE(soon([&] { return cue() == 1; }));
}

TEST_F(Theatre, OscQueryAnswersOverHttpAndMissingPortsAreNamed) {
    const int query_port = free_tcp_port();
    set("network.oscquery_port", 1.0 * query_port);
    set("master.dimmer", 0.25);
    const std::string url = text("http://127.0.0.1:", query_port, "/followspot/dimmer?VALUE");
    EXPECT_TRUE(soon([&] { return run_program({"curl", "-s", "--noproxy", "*", url}).out == R"({"VALUE":[0.25]})"; }));
    const auto is_said = [&](const char* words) {
        return soon([&] { return said().find(words) != std::string::npos; });
    };
    set("timecode.source", "mtc");
    EXPECT_TRUE(is_said("mtc needs a port in midi.input"));
    set("timecode.device", "no such card");
    set("timecode.source", "ltc");
    EXPECT_TRUE(is_said("the sound input 'no such card'"));
    live.execute(SendMidi{"\xC0\x01"});
    EXPECT_TRUE(is_said("no port is open for midi.output"));
}

/// A machine's cues on a made-up clock, with all that it hears and says in plain members.
struct Machine : Input {
    Machine() { player.open(cues, 0, {}); }

    std::vector<Command> take(const Show& /*show*/, const ShaderInputs& /*inputs*/, TimePoint /*now*/) override {
        return {};
    }
    Connections connections() const override { return {}; }
    std::optional<TimecodeReading> timecode() const override { return reading; }
    std::optional<LeaderState> leader() const override { return heard; }
    bool leads() const override { return said.has_value(); }
    void lead(const LeaderState& state) override { said = state; }

    /// The place of the cue on stage.
    std::size_t step(TimePoint now) {
        const std::array inputs{std::shared_ptr<Input>(this, [](Input*) {})};
        player.advance(cues, now);
        sync.take(inputs);
        sync.step(inputs, cues, player, {}, now);
        return sync.on_stage(player);
    }

    Layer clip{.content = "video", .file = "film.mov"};
    std::vector<Look> cues{{.name = "a"},
                           {.name = "b", .fade_s = 4, .layers = {clip}, .follow_s = 10, .timecode = "01:00:00:00"},
                           {.name = "c", .layers = {clip}}};
    CuePlayer player;
    Messages messages;
    CueSync sync{messages.notify()};
    std::optional<TimecodeReading> reading;
    std::optional<LeaderState> heard, said;
};

constexpr TimePoint opening = TimePoint() + 5h;

TEST(CueSync, ALeaderHoldsACueBackAndItsFollowersChangeAtTheSameMoment) {
    Machine leader, follower, latecomer;
    leader.said.emplace();
    leader.step(opening - 1s);
    leader.player.step(leader.cues, 1, opening);
    for (TimePoint now = opening; now < opening + 11s; now += 5ms) {
        follower.heard = leader.said;
        const std::size_t wanted = now < opening + 30ms ? 0 : now < opening + 10030ms ? 1 : 2;
        ASSERT_EQ(leader.step(now), wanted);
        ASSERT_EQ(follower.step(now), wanted);
    }
    latecomer.heard = leader.said;
    EXPECT_EQ(latecomer.step(opening + 20s), 2);
    EXPECT_EQ(latecomer.sync.missed(), 1s);
    for (const Machine* machine : {&leader, &follower, &latecomer})
        EXPECT_EQ(machine->cues[2].layers[0].chase, ShowMoment{(opening + 30ms).time_since_epoch()});
}

TEST(CueSync, TimecodeRunsTheFollowsAndTheOperatorCanStillTakeOver) {
    Machine machine;
    machine.reading = {{opening, 1h + 3s, false}, TimecodeRate::ebu, 1};
    EXPECT_EQ(machine.step(opening), 1);
    EXPECT_EQ(machine.sync.missed(), 3s);
    EXPECT_EQ(machine.step(opening + 1min), 1);
    EXPECT_EQ(machine.cues[1].layers[0].chase, (ShowMoment{1h, true}));

    machine.player.fire(machine.cues, 0, opening + 1min);
    machine.cues[1].notes = "an edit fires nothing";
    machine.sync.take_edit(machine.cues, machine.player);
    machine.reading->clock = {opening + 1min, 1h + 3s};
    EXPECT_EQ(machine.step(opening + 66s), 0);
    EXPECT_EQ(machine.step(opening + 67s), 2);
    machine.reading.reset();
    EXPECT_EQ(machine.step(opening + 68s), 2);
    EXPECT_EQ(machine.cues[2].layers[0].chase, std::nullopt);
}

}  // namespace
}  // namespace followspot::test
