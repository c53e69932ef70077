#include <gmock/gmock.h>

#include <random>

#include "io/sink.h"
#include "io/track_packets.h"
#include "io/tuio_scene.h"
#include "show/settings.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

/// In an image of 1000x500 pixels.
class Tracks : public testing::Test {
protected:
    Tracks() {
        world.framings[0].to_sensor = {{}, {1e-3, 0}, {0, 2e-3}};
        world.class_names = make_class_names({"ball", "card"});
    }

    std::unique_ptr<Sink> offered_to(const std::string& address) {
        std::unique_ptr<Sink> sink = make_sink(address, {}, messages.notify());
        sink->offer(std::make_shared<const WorldState>(world));
        return sink;
    }

    Track& add(Vec2 centre, Vec2 velocity = {}) {
        Track& track = world.tracks.emplace_back();
        track = {.id = static_cast<std::uint32_t>(world.tracks.size()),
                 .class_id = 1,
                 .score = 0.5F,
                 .size = {100, 100},
                 .seen = now,
                 .fade_out = now + 1h};
        for (Vec2& point : track.path.points) point = std::exchange(centre, centre + velocity * to_seconds(Path::step));
        return track;
    }

    WorldState world;
    TimePoint now = Clock::now();
    Messages messages;
};

TEST_F(Tracks, GoOutInTheOutputAsTheyAreWhenTheyAreSent) {
    add({200, 100}, {1000, 0});
    add({-20, 250});
    add({-60, 250});
    add({500, 250}).fade_out = now;
    const std::vector<SentTrack> sent = tracks_to_send(world, now + 50ms);
    ASSERT_EQ(sent.size(), 2U);
    EXPECT_EQ(sent[0].name, "card");
    EXPECT_NEAR((sent[0].centre - Vec2{0.25, 0.2}).length(), 0, 1e-6);
    EXPECT_NEAR((sent[0].size - Vec2{0.1, 0.2}).length(), 0, 1e-6);
    EXPECT_NEAR((sent[0].velocity - Vec2{1, 0}).length(), 0, 1e-6);
    EXPECT_EQ(sent[1].centre.x, 0);
    EXPECT_NEAR(sent[1].size.x / 2, 0.03, 1e-6);
}

TEST_F(Tracks, ANameFollowsItsTrackUnlessItIsInDoubt) {
    world.cast =
        std::make_shared<const std::vector<Performer>>(std::vector<Performer>{{"Ana"}, {"Ben", {0, 0.5, 1, 1}}});
    add({200, 100}).doubted_performer = 0;
    add({500, 100}).performer = 1;
    const std::vector<OscMessage> sent =
        parse_osc(TrackEncoder(TrackProtocol::osc, "").encode(tracks_to_send(world, now), now).at(0)).value();
    ASSERT_EQ(sent.size(), 4U);
    EXPECT_EQ(sent[2].arguments.size(), sent[1].arguments.size());
    EXPECT_EQ(sent[3].address, "/followspot/performer");
    EXPECT_EQ(sent[3].arguments, (std::vector<OscArgument>{2, "Ben", 0.0, 0.5, 1.0}));
}

TEST_F(Tracks, ATagsNumberFollowsItsTrack) {
    add({200, 100});
    add({500, 100}).tag = 0;
    const auto sent = [&](TrackProtocol protocol, std::size_t packet) {
        return parse_osc(TrackEncoder(protocol, "").encode(tracks_to_send(world, now), now).at(packet))
            .value_or(std::vector<OscMessage>());
    };
    const std::vector<OscMessage> osc = sent(TrackProtocol::osc, 0), tuio = sent(TrackProtocol::tuio, 1);
    ASSERT_EQ(osc.size(), 4U);
    EXPECT_EQ(osc[3].address, "/followspot/tag");
    EXPECT_EQ(osc[3].arguments, (std::vector<OscArgument>{2, 0}));
    EXPECT_EQ(tuio.at(3).address, "/tuio/_sP");
    EXPECT_EQ(tuio.at(3).arguments, (std::vector<OscArgument>{"set", 2, 0}));
}

TEST_F(Tracks, AnyNumberGoesAsWholeTuioBundlesWithinTheMtuAndComesBack) {
    std::mt19937 random(3);
    std::uniform_real_distribution<double> within(0, 500);
    TrackEncoder encoder(TrackProtocol::tuio, "2001:db8:ffff:ffff:ffff:ffff:ffff:ffff");
    TuioScene scene;
    int frame = 0;
    for (const std::size_t count : {0, 1, 17, 256, 90, 200, 0}) {
        for (world.tracks.clear(); world.tracks.size() < count;) add({within(random), within(random)});
        const std::vector<SentTrack> sent = tracks_to_send(world, now);
        const std::size_t expected = std::min(count, most_tuio_objects);
        ++frame;
        for (const std::string& packet : encoder.encode(sent, now)) {
            EXPECT_LE(packet.size(), largest_sent_packet);
            const std::vector<OscMessage> bundle = parse_osc(packet).value();
            EXPECT_EQ(text(bundle[0].word(0), bundle[1].word(0), bundle.back().word(0)), "sourcealivefseq");
            EXPECT_EQ(bundle[1].arguments.size(), expected + 1);
            EXPECT_EQ(bundle.back().number(1), frame);
            scene.receive(bundle, "host", now);
        }
        const std::vector<TuioObject> objects = scene.objects();
        ASSERT_EQ(objects.size(), expected);
        for (std::size_t i = 0; i < expected; ++i) {
            EXPECT_LT((objects[i].centre - sent[i].centre).length() + (objects[i].size - sent[i].size).length(), 1e-6);
            EXPECT_EQ(scene.names().at(objects[i].class_id), "card");
        }
    }
}

TEST_F(Tracks, AReceiverIsToldWhenTheyAreGoneOrGoElsewhere) {
    Peer first, second;
    const auto is = [](const char* address) {
        return [address](const OscMessage& message) { return message.address == address && message.number(0) == 1; };
    };
    add({200, 100});
    std::unique_ptr<Sink> sink = offered_to("osc://" + first.address());
    EXPECT_TRUE(first.hears(is("/followspot/track")));
    sink = offered_to("OSC://" + second.address());
    EXPECT_TRUE(first.hears(is("/followspot/lost")));
    EXPECT_TRUE(second.hears(is("/followspot/track")));
    world.tracks[0].fade_out = Clock::now() + 100ms;
    sink->offer(std::make_shared<const WorldState>(world));
    EXPECT_TRUE(second.hears(is("/followspot/lost")));
    EXPECT_EQ(messages.all.copy(), "");
}

TEST_F(Tracks, OscdumpReadsBothProtocolsThoughItStartsLate) {
    const Scratch scratch;
    const int port = free_port();
    add({250, 250});
    const auto osc = offered_to(text("osc://localhost:", port)), tuio = offered_to(text("tuio://localhost:", port));
    const Background oscdump({"oscdump", "-L", text(port)}, scratch.write("dump", ""));
    for (const char* line : {"/followspot/track iisfffffff 1 1 \"card\" 0.250000 0.500000 0.100000 0.200000",
                             "/tuio/2Dobj ss \"source\" \"followspot@127.0.0.1\"", "/tuio/2Dobj si \"alive\" 1",
                             "/tuio/2Dobj siiffffffff \"set\" 1 1 0.250000 0.500000 0.000000",
                             "/tuio/2Dblb sifffffffffff \"set\" 1 0.250000 0.500000 0.000000 0.100000 0.200000",
                             "/tuio/2Dblb si \"fseq\""})
        EXPECT_TRUE(eventually([&] { return contents(scratch.path("dump")).find(line) != std::string::npos; })) << line;
    EXPECT_EQ(messages.all.copy(), "");
}

TEST_F(Tracks, MoreThanTuioHoldsGivesAWarning) {
    Peer peer;
    while (world.tracks.size() <= most_tuio_objects) add({250, 250});
    const auto sink = offered_to("tuio://" + peer.address());
    ASSERT_TRUE(eventually([&] { return !messages.all.copy().empty(); }));
    EXPECT_THAT(messages.all.copy(), HasSubstr("limit of 200"));
}

TEST_F(Tracks, AnAddressWithAnUnknownSchemeNamesTheKnownOnes) {
    EXPECT_THAT(error_from([&] { offered_to("localhost:9000"); }), HasSubstr("must start with osc:// or tuio://"));
    EXPECT_THAT(error_from([&] { offered_to("osc://nowhere"); }), HasSubstr("is not HOST:PORT"));
}

}  // namespace
}  // namespace followspot::test
