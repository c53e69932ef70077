// Slots in metres, and the protocols that carry them.

#include "io/psn.h"

#include <gmock/gmock.h>

#include <utility>

#include "io/beacons.h"
#include "io/slot_packets.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"

namespace followspot::test {
namespace {

using namespace std::string_view_literals;
using testing::Contains;
using testing::HasSubstr;

/// A camera 5 m over the floor, in whose image a metre is 100 pixels.
class Slots : public testing::Test {
protected:
    Slots() {
        Calibration calibration{
            {.size = {1000, 1000}, .focal = {500, 500}, .centre = {500, 500}, .position = {0, 0, 5}}};
        calibration.projector = calibration.camera;
        calibration.projector.position = {2, 0, 5};
        world.venue = std::make_shared<const Venue>(make_venue(calibration));
        world.framings[0].to_sensor = world.framings[0].to_whole = {{}, {1e-3, 0}, {0, 1e-3}};
        world.class_names = make_class_names({"person", "hat"});
    }

    Track& add(std::uint32_t id, Vec2 metres, Vec2 speed = {}) {
        Track& track = world.tracks.emplace_back(Track{.id = id, .seen = now, .fade_out = now + 1h});
        for (Vec2& point : track.path.points) {
            point = {500 + 100 * metres.x, 500 - 100 * metres.y};
            metres = metres + speed * to_seconds(Path::step);
        }
        return track;
    }

    std::vector<SlotState> states(SlotTable& table, Duration ahead = {}) {
        table.update(std::make_shared<const WorldState>(world), now);
        return table.states(now, ahead);
    }

    std::string holders(SlotTable& table) {
        std::string all;
        for (const SlotState& state : states(table)) all += text(state.slot, ':', state.name, '=', state.id, ' ');
        return all;
    }

    WorldState world;
    TimePoint now = Clock::now();
    Settings settings;
};

TEST_F(Slots, AreInTheStagesMetresAtAnyLookAhead) {
    add(1, {1, 2}, {1.5, 0});
    settings.stage = {.origin_y_m = 1, .turn_deg = 90};
    SlotTable table(settings);
    for (const Duration ahead : {0ms, 100ms, 250ms, 600ms}) {
        const StagePlace place = states(table, ahead).at(0).place.value();
        EXPECT_LT((place.position - Vec3{1, -1 - 1.5 * to_seconds(ahead), 0}).length(), 1e-6);
        EXPECT_LT((place.velocity - Vec3{0, -1.5, 0}).length(), 1e-6);
    }
    world.venue = WorldState().venue;
    EXPECT_NEAR(stage_place({.picture_width_m = 20}, world, world.tracks[0], now).position.x, 2, 1e-6);
}

TEST_F(Slots, AFlatThingHasItsTurn) {
    Track& card = add(1, {});
    for (const double angle : {0.0, 0.5, -2.0, 3.1}) {
        const Vec2 right = Vec2{std::cos(angle), -std::sin(angle)} * 20, down{-right.y, right.x};
        card.corners = {true, {(right + down) * -1, right - down, right + down, down - right}};
        EXPECT_LT((stage_place({}, world, card, now).rotation - Vec3{0, 0, angle}).length(), 1e-4) << angle;
    }
}

TEST_F(Slots, NamesKeepTheirsAndOthersTakeTheLowestFree) {
    world.cast = std::make_shared<const std::vector<Performer>>(std::vector<Performer>{{"Ana"}, {"Ben"}});
    settings.props = "hat";
    SlotTable table(settings);
    add(10, {}).performer = 1;
    add(11, {});
    add(12, {}).class_id = 1;
    add(13, {});
    EXPECT_EQ(holders(table), "1:Ana=0 2:Ben=10 3:hat=12 4:person 4=11 5:person 5=13 ");
    std::swap(world.tracks[0].performer, world.tracks[0].doubted_performer);
    world.tracks[1].fade_out = now;
    add(14, {});
    EXPECT_EQ(holders(table), "1:Ana=0 2:Ben=0 3:hat=12 5:person 5=13 6:person 6=14 ");
    now += 2h;
    world.tracks.clear();
    add(15, {});
    add(16, {}).performer = 1;
    EXPECT_EQ(holders(table), "1:Ana=0 2:Ben=16 3:hat=0 4:person 4=15 ");
}

TEST_F(Slots, PsnHasYUpAndHoldsAPerformerWhoIsAway) {
    SlotEncoder encode = psn_encoder({});
    const auto sent = encode(std::vector<SlotState>{{1, "Ana", 7, StagePlace{{1, 2, 0.5}}}, {2, "Ben"}}, now);
    ASSERT_EQ(sent.size(), 2U);
    EXPECT_EQ(parse_psn(sent[0])->trackers.at(1).name, "Ben");
    EXPECT_EQ(sent[1].substr(0, 44),
              "\x55\x67\x50\x80\0\0\x0C\0\0\0\0\0\0\0\0\0\x02\0\0\x01\x01\0\x3C\x80\x01\0\x38\x80"
              "\0\0\x0C\0\0\0\x80\x3F\0\0\0\x3F\0\0\0\xC0"sv);
    const PsnTracker away =
        parse_psn(encode(std::vector<SlotState>{{1, "Ana"}, {2, "Ben"}}, now).at(0))->trackers.at(0);
    EXPECT_EQ(away.validity, 0);
    EXPECT_EQ(away.position->z, -2);
}

TEST_F(Slots, ACrowdGoesInWholePacketsAndDamagedOnesAreRefusedOrSound) {
    std::vector<PsnTracker> crowd(256);
    for (std::uint16_t id = 0; PsnTracker & one : crowd) one = {id++, std::string(99, 'n'), Vec3{1, 2, 3}};
    for (const auto& packets : {psn_data_packets({}, crowd), psn_info_packets({}, crowd)}) {
        std::size_t count = 0, refused = 0;
        for (const std::string& packet : packets) {
            EXPECT_LE(packet.size(), largest_sent_packet);
            EXPECT_EQ(packet[19], std::ssize(packets));
            count += parse_psn(packet).value().trackers.size();
            EXPECT_FALSE(parse_psn(packet.substr(0, packet.size() - 1)));
        }
        EXPECT_EQ(count, crowd.size());
        for (std::uint32_t seed = 0; seed < 3000; ++seed) {
            const std::optional<PsnPacket> parsed = parse_psn(damaged(packets.back(), seed));
            refused += parsed ? 0 : 1;
            for (const PsnTracker& one : parsed.value_or(PsnPacket()).trackers)
                ASSERT_TRUE(one.name.size() <= 64 && std::isfinite(one.position.value_or(Vec3()).length()));
        }
        EXPECT_GT(refused, 500U);
    }
}

TEST_F(Slots, OscSaysWhoEntersAndLeavesOnceAndAdmStaysWithinOne) {
    SlotEncoder encode = stage_encoder({});
    const std::vector<SlotState> there{{1, "Ana", 7, StagePlace{.position = {1, 20, 0}, .joints = {{{1, 2, 3}, 0.5}}}}};
    const auto said = [&](const std::vector<SlotState>& states) {
        const std::vector<std::string> packets = encode(states, now);
        const std::vector<OscMessage> messages = parse_osc(packets.at(0)).value();
        std::string all;
        for (const OscMessage& message : messages) all += message.address.substr(12) + " ";
        return all;
    };
    EXPECT_EQ(said(there), "slots enter slot/1/name slot/1/present slot/1/position slot/1/speed slot/1/joint/0 ");
    EXPECT_EQ(said(there), "slots slot/1/present slot/1/position slot/1/speed slot/1/joint/0 ");
    EXPECT_EQ(said({{1, "Ana"}}), "slots leave slot/1/present ");
    EXPECT_EQ(adm_encoder({.reach_m = 4})(there, now).at(0), osc_bytes({"/adm/obj/1/xyz", {0.25, 1.0, 0.0}}));
}

TEST_F(Slots, EachDestinationHasItsOwnLookAheadAndWrongOptionsAreNamed) {
    add(1, {}, {1, 0}).seen = now - 1s;
    Messages messages;
    std::vector<double> sent_x;
    for (const char* options : {"", "?ahead_ms=200&rate=100"}) {
        Peer peer;
        const auto sink = make_sink("stage://" + peer.address() + options, settings, messages.notify());
        sink->offer(std::make_shared<const WorldState>(world));
        ASSERT_TRUE(peer.hears([&](const OscMessage& message) {
            if (message.address.ends_with("position")) sent_x.push_back(*message.number(0));
            return message.address.ends_with("position");
        }));
    }
    EXPECT_NEAR(sent_x[1] - sent_x[0], 0.2, 1e-5);
    EXPECT_THAT(error_from([] { parse_sink_address("psn://a:1?ahead=3"); }),
                HasSubstr("no option 'ahead'; it has ahead_ms"));
    EXPECT_THAT(error_from([] { parse_sink_address("adm://a:1?rate=0"); }), HasSubstr("rate: '0' is not a number"));
}

TEST_F(Slots, ABeaconIsLitAtItsOwnHeightUnderItsNameUntilItFallsSilent) {
    Beacons beacons(settings);
    const Vec3 truth{1, 1, 1.5};
    beacons.receive({true, {}, {{4, "Ana"}}}, now);
    beacons.receive({false, {2000}, {{4, "", to_psn(truth)}, {.id = 5, .position = Vec3(), .validity = 0}}}, now);
    beacons.receive({false, {1000}, {{4, "", Vec3()}}}, now);
    Frame frame;
    frame.size = {1000, 1000};
    frame.framing = world.framings[0];
    const Observation seen = beacons.observe(frame, *world.venue, 0, now);
    ASSERT_EQ(seen.detections.size(), 1U);
    EXPECT_EQ(seen.class_names->at(seen.detections[0].class_id), "Ana");
    EXPECT_THAT(*seen.class_names, Contains("beacon 5"));
    const Vec2 lit = Sightline{*world.venue, 0, frame.framing}.to_output(seen.detections[0].box.centre()) * 1000;
    EXPECT_LT((lit - world.venue->projectors[0].project(truth)).length(), 0.01);
    EXPECT_TRUE(beacons.observe(frame, *world.venue, 0, now + 2s).detections.empty());
    const auto flood = [&] {
        for (std::uint16_t id = 0; id < 300; ++id) beacons.receive({true, {}, {{id}}}, now);
    };
    EXPECT_THAT(error_from(flood), HasSubstr("limit of 256"));
}

}  // namespace
}  // namespace followspot::test
