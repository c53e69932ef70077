// What other machines are told: followers, and controllers that ask with OSCQuery.

#include <gmock/gmock.h>

#include <random>

#include "io/link_messages.h"
#include "io/osc_inbox.h"
#include "io/oscquery.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"
#include "world/silhouette.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

constexpr TimePoint moment = TimePoint() + 100h;

WorldState dancer() {
    WorldState world{.exposure = moment, .class_names = make_class_names({"hat", "person"})};
    world.cast = std::make_shared<const std::vector<Performer>>(std::vector<Performer>{{"Ana"}});
    world.whereabouts = {{Whereabouts::State::followed, 7}};
    Track& track = world.tracks.emplace_back(Track{.id = 7, .class_id = 1, .detection = 3, .size = {40, 90}});
    track.path.points.fill({100, 200});
    track.pose.resize(17, {track.path, 0.5});
    track.seen = moment;
    track.fade_out = TimePoint::max();
    track.performer = 0;
    track.silhouette =
        std::make_shared<const Silhouette>(Silhouette{.exposure = moment, .size = {2, 2}, .distances = {-5, 6, 7, 8}});
    return world;
}

TEST(Link, AWorldArrivesWithItsNamesPosesAndSilhouettesOnOurClock) {
    const auto world = std::get<WorldState>(parse_link(link_bytes(dancer()), 99h).value());
    const Track& track = world.tracks.at(0);
    EXPECT_EQ(world.performer(track)->name, "Ana");
    EXPECT_EQ(world.class_name(track), "person");
    EXPECT_EQ(track.seen, TimePoint() + 1h);
    EXPECT_EQ(track.detection, -1);
    EXPECT_EQ(place(track, track.seen).box.x0, 80);
    EXPECT_EQ(track.pose.at(16).confidence, 0.5);
    EXPECT_EQ(track.silhouette->exposure, track.seen);
    EXPECT_THAT(track.silhouette->distances, testing::ElementsAre(-5, 6, 7, 8));
}

TEST(Link, ADamagedMessageIsRefusedOrSafeToUse) {
    WorldState small = dancer();
    small.tracks[0].silhouette.reset();
    small.tracks[0].pose.clear();
    const std::array whole{link_bytes(dancer()), link_bytes(small), link_bytes(LinkPing()),
                           link_bytes(LinkState{.state = {.cue = {"Storm", {}, {{1, {}}}}}})};
    int refused = 0;
    for (std::uint32_t seed = 0; seed < 3000; ++seed) {
        const std::optional<LinkMessage> message = parse_link(damaged(whole[seed % whole.size()], seed));
        refused += message ? 0 : 1;
        const auto* world = message ? std::get_if<WorldState>(&*message) : nullptr;
        if (world == nullptr) continue;
        for (const Track& track : world->tracks) {
            EXPECT_LT(track.performer, std::ssize(*world->cast));
            EXPECT_LT(track.camera, world->framings.size());
            EXPECT_TRUE(std::isfinite(place(track, moment).box.x0));
            if (!track.silhouette) continue;
            EXPECT_EQ(track.silhouette->size.width * track.silhouette->size.height, track.silhouette->distances.size());
        }
    }
    EXPECT_GT(refused, 1000);
}

TEST(Link, WithFiveMillisecondsOfJitterAndADriftingClockACueIsDueWithinOne) {
    std::mt19937 random(1);
    const auto delay = [&] { return from_ms(std::uniform_real_distribution(0.2, 5.2)(random)); };
    ClockOffset clock;
    for (const std::uint64_t run : {1, 2}) {
        const auto leaders = [&](TimePoint own) { return own + 1000h * run + scaled(own - moment, 50e-6); };
        for (TimePoint now = moment; now < moment + 60s; now += 50ms) {
            const TimePoint there = now + delay();
            const LinkState answer{
                run, now.time_since_epoch(), leaders(there).time_since_epoch(), {.due = leaders(now)}};
            clock.add(answer, there + delay());
            if (now < moment + 1s) continue;
            const auto heard = std::get<LinkState>(parse_link(link_bytes(answer), clock.offset().value()).value());
            ASSERT_NEAR(to_ms(heard.state.due - now), 0, 1);
            ASSERT_EQ(heard.state.clocks.leader.read(heard.state.due), leaders(now).time_since_epoch());
        }
    }
}

class OscQuery : public testing::Test {
protected:
    QueryAnswer ask(const std::string& address, const std::string& attribute = "") const {
        return answer_query(show, {}, address, attribute);
    }

    Show show{{.dimmer = 0.5, .osc_port = 9000, .schedule = {.password = "secret"}},
              {{.name = "Act 1", .layers = {Layer()}, .number = "2.5"}, {.name = "Why?", .number = "3"}},
              {{"Ana", {1, 0, 0, 1}}}};
};

TEST_F(OscQuery, GivesValuesRangesAndTheHost) {
    EXPECT_EQ(ask("/followspot/dimmer", "VALUE").json, R"({"VALUE":[0.5]})");
    EXPECT_EQ(ask("/followspot/dimmer/", "RANGE").json, R"({"RANGE":[{"MAX":1.0,"MIN":0.0}]})");
    EXPECT_EQ(ask("/followspot/look", "RANGE").json, R"({"RANGE":[{"VALS":["Act 1","Why?"]}]})");
    EXPECT_EQ(ask("/followspot/performers/Ana/colour", "VALUE").json, R"({"VALUE":["#FF0000FF"]})");
    EXPECT_EQ(ask("/", "FULL_PATH").json, R"({"FULL_PATH":"/"})");
    EXPECT_THAT(ask("/", "HOST_INFO").json, HasSubstr(R"("OSC_PORT":9000)"));
    EXPECT_EQ(ask("/followspot/go", "VALUE").status, 204);
    EXPECT_EQ(ask("/followspot", "WHAT").status, 400);
    for (const char* hidden : {"/followspot/dim", "/followspot/schedule/password", "/followspot/model/file",
                               "/followspot/link/leader", "/followspot/looks/Act_1/1/file", "/../show.toml", "\xFF"})
        EXPECT_EQ(ask(hidden).status, 404) << hidden;
}

TEST_F(OscQuery, OscTakesEveryAddressThatItLists) {
    const std::string tree = ask("/").json, path_key = R"("FULL_PATH":")", type_key = R"("TYPE":")";
    int leaves = 0;
    for (std::size_t type = 0; (type = tree.find(type_key, type + 1)) != std::string::npos; ++leaves) {
        const std::size_t start = tree.rfind(path_key, type) + path_key.size();
        const std::string address = tree.substr(start, tree.find('"', start) - start);
        std::string warnings;
        const Notify notify = [&](Severity, const std::string& words) { warnings += words; };
        OscInbox inbox(notify);
        WarningLimiter limiter(notify);
        inbox.receive({osc_bytes({address, {1}}), loopback(1)}, moment);
        commands_for(inbox.take(moment), show, {}, limiter, moment);
        // The value may be wrong for it, but not the address.
        for (const char* refusal : {"no such address", "may not", "nothing is named", "no cue", "no layer"})
            EXPECT_THAT(warnings, testing::Not(HasSubstr(refusal)));
    }
    EXPECT_GT(leaves, 80);
}

}  // namespace
}  // namespace followspot::test
