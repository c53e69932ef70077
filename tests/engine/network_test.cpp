// A running show's OSC port and sinks.

#include <malloc.h>

#include "core/text.h"
#include "media/still.h"
#include "tests/engine/live_fixture.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

using Controlled = LiveFixture;

TEST_F(Controlled, OscsendBlacksOutAndStatusAnswers) {
    ASSERT_TRUE(soon([&] { return is_lit(); }));
    ASSERT_EQ(run_program({"oscsend", "127.0.0.1", text(port), "/followspot/blackout", "i", "1"}).status, 0);
    EXPECT_TRUE(soon([&] { return !is_lit(); }));
    ASSERT_EQ(run_program({"oscsend", "127.0.0.1", text(port), "/followspot/blackout", "F"}).status, 0);
    EXPECT_TRUE(soon([&] { return is_lit(); }));
    OscMessage answer;
    EXPECT_TRUE(eventually([&] {
        answer = ask_status();
        return answer.word(2) == "ok";
    }));
    EXPECT_GT(answer.number(1), 0);
    EXPECT_GE(answer.number(0), answer.number(1));
}

TEST_F(Controlled, TheKiosksHeartbeatLeavesTheStatusAsItWas) {
    ASSERT_TRUE(eventually([&] { return ask_status().word(2) == "ok"; }));
    Telemetry& telemetry = live.engine().telemetry();
    const Duration slowest = telemetry.recent(1s).slowest_in_minute;
    ASSERT_GT(slowest, 0s);
    telemetry.take_period();
    EXPECT_GE(telemetry.recent(1s).slowest_in_minute, slowest);
}

TEST_F(Controlled, ListensOnLoopbackAloneAndFollowsItsSettings) {
    // With a socket on all addresses, this one of them could not be had.
    EXPECT_NO_THROW(UdpSocket(UdpSocket::Role::listen, local_endpoint("127.0.0.2", port)));
    std::optional<Peer> in_the_way(std::in_place);
    const int old_port = std::exchange(port, in_the_way->port());
    set("network.osc_port", 1.0 * port);
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), HasSubstr(text("network.osc_port: OSC: UDP port ", port, " of 127.0.0.1: it is in use")));
    EXPECT_THAT(error_from([&] { const LiveShow second(live.show(), headless_options(), messages.notify()); }),
                HasSubstr("in use"));
    desk.send(old_port, {"/followspot/blackout", {1}});
    EXPECT_TRUE(soon([&] { return running().blackout; }));
    in_the_way.reset();
    ASSERT_TRUE(soon([&] { return running().osc_port == port; }));
    EXPECT_THAT(said(), HasSubstr(text("Listening for OSC on UDP port ", port, " of 127.0.0.1")));
    EXPECT_EQ(ask_status().address, "/followspot/status");

    // The port must be closed to try it on another address, and is opened again when that fails.
    set("network.osc_address", "no address");
    ASSERT_TRUE(soon([&] { return said().find("network.osc_address: ") != std::string::npos; }));
    ASSERT_TRUE(settle(live));
    EXPECT_EQ(ask_status().address, "/followspot/status");

    set("network.osc_tracks", desk.address());
    EXPECT_TRUE(desk.hears([](const OscMessage& message) { return message.word(2) == "blob"; }));
    set("network.osc_tracks", "nowhere");
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), HasSubstr("network.osc_tracks: 'nowhere' is not HOST:PORT"));
    EXPECT_EQ(running().osc_tracks, desk.address());
}

/// Copies of the output come and go, and would hide what the messages take.
class Flooded : public LiveFixture {
protected:
    Flooded() : LiveFixture({.make_gl = headless_options().make_gl}) {}
};

TEST_F(Flooded, AFloodGrowsNoMemoryAndFramesGoOn) {
    std::uint32_t sent = 0;
    // In bursts that the system's buffer holds, so that it drops nothing however busy the machine is.
    const auto flood = [&](int bursts) {
        for (int burst = 0; burst < bursts; ++burst) {
            for (int i = 0; i < 30; ++i, ++sent) {
                const std::string sound = osc_bytes({"/followspot/looks/spots/1/opacity", {sent % 100 / 100.0}});
                desk.send_packet(port, sound);
                desk.send_packet(port, damaged(sound, sent));
                desk.send(port, {"/followspot/dimmer", {sent % 100 / 100.0}});
                desk.send(port, {text("/followspot/looks/absent", sent, "/fade_s"), {std::string(200, 'x')}});
                desk.send(port, {text("/other/", sent), {1}});
            }
            ask_status();
        }
    };
    const auto heap_bytes = [] { return static_cast<double>(mallinfo2().uordblks); };
    flood(60);
    const double heap_before = heap_bytes();
    const std::uint64_t frames_before = live.engine().status().run.frames.count;
    flood(300);
    // To keep those 45,000 messages would take 4 MB.
    EXPECT_LT(heap_bytes() - heap_before, 1.5e6);
    EXPECT_GT(live.engine().status().run.frames.count, frames_before);
    EXPECT_EQ(live.show().settings.dimmer, (sent - 1) % 100 / 100.0);
    EXPECT_LT(std::ranges::count(messages.all.copy(), '\n'), 60);
}

TEST(Ending, ASignalDuringALoadEndsTheShowWithItsFilesWhole) {
    REQUIRE_DATA();
    const Scratch scratch;
    const int port = free_port();
    Peer desk;
    Background show(
        {FOLLOWSPOT_PROGRAM, "--headless", "--output-size", "160x90", "--rate", "20", "--source", film_patches(scratch),
         "--model", data("models/yolo-fastest-1.1-xl.cfg"), "--backend", "cpu", "--osc-port", text(port), "--report",
         scratch.path("report.json"), "--trace", scratch.path("trace.json")},
        scratch.path("log"));
    const auto answers = [&] {
        desk.send(port, {"/followspot/status", {}});
        return !desk.receive().empty();
    };
    ASSERT_TRUE(eventually(answers));
    for (const int size : {1920, 1952, 1984, 2016}) {
        desk.send(port, {"/followspot/model/size", {size}});
        ASSERT_TRUE(eventually(answers));
    }
    std::this_thread::sleep_for(300ms);
    EXPECT_EQ(show.stop(), 0) << contents(scratch.path("log"));
    EXPECT_THAT(contents(scratch.path("report.json")), HasSubstr("min_fps"));
    EXPECT_THAT(contents(scratch.path("trace.json")), testing::EndsWith("]}\n"));
}

TEST(TwoInstances, OneDetectsAndTheOtherLightsTheSamePlaces) {
    const Scratch scratch;
    const int port = free_port();
    Peer observer;
    const auto instance = [&](const std::string& name, std::vector<std::string> words) {
        words.insert(words.begin(), {FOLLOWSPOT_PROGRAM, "--headless", "--output-size", "320x180", "--rate", "30",
                                     "--snapshot", scratch.path(name + ".png")});
        return Background(words, scratch.path(name + ".log"));
    };
    Background projecting = instance(
        "projecting", {"--source", text("tuio:", port), "--classes", "blob", "--osc-tracks", observer.address()});
    Background detecting = instance(
        "detecting", {"--source", film_patches(scratch), "--model", "blobs", "--tuio", text("localhost:", port)});
    for (int frame = 0; frame < 60; ++frame) {
        ASSERT_TRUE(observer.hears([](const OscMessage& message) { return message.word(2) == "blob"; }))
            << contents(scratch.path("projecting.log")) << contents(scratch.path("detecting.log"));
    }
    ASSERT_EQ(projecting.stop(), 0);
    ASSERT_EQ(detecting.stop(), 0);

    const Frame here = read_image(scratch.path("detecting.png")), there = read_image(scratch.path("projecting.png"));
    int either = 0, both = 0;
    for (int y = 0; y < 180; ++y) {
        for (int x = 0; x < 320; ++x) {
            const Vec2 point{x + 0.5, y + 0.5};
            const int lit = (brightness_at(here, point) > 64 ? 1 : 0) + (brightness_at(there, point) > 64 ? 1 : 0);
            either += lit > 0 ? 1 : 0;
            both += lit / 2;
        }
    }
    for (const Vec2 centre : patches) EXPECT_GT(brightness_at(there, centre), 128);
    EXPECT_GT(both, 0.95 * either);
}

}  // namespace
}  // namespace followspot::test
