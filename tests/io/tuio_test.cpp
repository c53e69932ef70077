#include <gmock/gmock.h>

#include "io/tuio_scene.h"
#include "show/observer_type.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"
#include "tests/support/program.h"
#include "world/view.h"

namespace followspot {
extern const ObserverType tuio_observer;
}

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* cursor = "/tuio/2Dcur";

std::vector<OscMessage> cursor_frame(int frame, double x, int session = 1) {
    return {{cursor, {"alive", session}}, {cursor, {"set", session, x, 0.5, 0.0, 0.0, 0.0}}, {cursor, {"fseq", frame}}};
}

class Tuio : public testing::Test {
protected:
    bool receive(const std::vector<OscMessage>& messages, const std::string& host = "host") {
        return scene.receive(messages, host, now);
    }

    std::vector<double> places() const {
        std::vector<double> all;
        std::ranges::transform(scene.objects(), std::back_inserter(all), [](const auto& one) { return one.centre.x; });
        return all;
    }

    TuioScene scene;
    TimePoint now = TimePoint() + 1h;
};

TEST_F(Tuio, ALateFrameIsDroppedAndARepeatedOneIsNoNews) {
    EXPECT_TRUE(receive(cursor_frame(10, 0.1)));
    EXPECT_TRUE(receive(cursor_frame(12, 0.3)));
    EXPECT_FALSE(receive(cursor_frame(11, 0.2)));
    EXPECT_FALSE(receive(cursor_frame(12, 0.3)));
    EXPECT_FALSE(receive(cursor_frame(-1, 0.3)));
    EXPECT_FALSE(receive({{cursor, {"alive", 1}}, {cursor, {"fseq", 13}}}));
    EXPECT_THAT(places(), ElementsAre(0.3));
    EXPECT_TRUE(receive({{cursor, {"alive"}}, {cursor, {"fseq", 14}}}));
    EXPECT_THAT(places(), ElementsAre());
}

TEST_F(Tuio, ASenderThatRestartsIsFollowedAndASilentOneForgotten) {
    receive(cursor_frame(5000, 0.1));
    receive(cursor_frame(20, 0.2, 7));
    EXPECT_THAT(places(), ElementsAre(0.2));
    now += 1s;
    for (int frame = 1; frame < 9; ++frame) receive(cursor_frame(frame, 0.3));
    EXPECT_THAT(places(), ElementsAre(0.3));
    now += 2s;
    for (int frame = 1; frame < 9; ++frame) receive(cursor_frame(-1, 0.9), "other");
    EXPECT_TRUE(scene.expire(now));
    EXPECT_THAT(places(), ElementsAre(0.3, 0.9));
    EXPECT_TRUE(scene.expire(now + 1s));
    EXPECT_THAT(places(), ElementsAre(0.9));
    EXPECT_FALSE(scene.expire(now + 3s));
}

TEST_F(Tuio, AnObjectAtRestStaysIfItsSenderSpeaksOnlyOfChanges) {
    for (int frame = 1; frame < 9; ++frame) receive(cursor_frame(frame, frame / 16.0));
    receive(cursor_frame(9, 0.5));
    now += 1h;
    EXPECT_TRUE(scene.expire(now));
    EXPECT_THAT(places(), ElementsAre(0.5));
    std::vector<OscMessage> renamed = cursor_frame(1, 0.7);
    renamed.insert(renamed.begin(), {cursor, {"source", "table 2"}});
    receive(renamed);
    EXPECT_THAT(places(), ElementsAre(0.7));
}

TEST_F(Tuio, ASenderWithNoFrameNumbersIsFollowedPacketByPacket) {
    EXPECT_TRUE(receive({{cursor, {"alive", 1}}, {cursor, {"set", 1, 0.25, 0.5}}}));
    EXPECT_TRUE(receive({{cursor, {"set", 1, 0.75, 0.5}}}));
    EXPECT_THAT(places(), ElementsAre(0.75));
    EXPECT_TRUE(receive({{cursor, {"alive"}}}));
    EXPECT_THAT(places(), ElementsAre());
}

TEST_F(Tuio, WhatIsWrongOrPastALimitIsRefused) {
    EXPECT_THAT(error_from([&] { receive(cursor_frame(1, 640)); }), HasSubstr("out of range"));
    EXPECT_THAT(error_from([&] { receive({{cursor, {"set", 1}}}); }), HasSubstr("missing"));
    EXPECT_THAT(error_from([&] { receive({{"/tuio2/frm", {1}}}); }), HasSubstr("TUIO 2"));
    EXPECT_THAT(error_from([&] {
                    for (int i = 0; i < 300; ++i) receive({{cursor, {"set", i, 0.5, 0.5}}, {cursor, {"fseq", -1}}});
                }),
                HasSubstr("limit of 256 objects"));
    EXPECT_THAT(error_from([&] {
                    for (int i = 0; i < 20; ++i) receive({{cursor, {"source", text("app", i)}}, {cursor, {"alive"}}});
                }),
                HasSubstr("limit of 8 senders"));
}

TEST_F(Tuio, DamagedPacketsGiveOnlySaneObjects) {
    const std::string sound = osc_bundles({}, cursor_frame(1, 0.5), {}).at(0);
    for (std::uint32_t seed = 0; seed < 20000; ++seed) {
        if (const auto messages = parse_osc(damaged(sound, seed))) error_from([&] { receive(*messages); });
        for (const double x : places()) ASSERT_LE(std::abs(x), 4);
    }
}

TEST(TuioObserver, OscsendDrivesItThroughATurnedView) {
    Messages messages;
    const std::string port = text(free_port());
    const std::unique_ptr<Observer> observer = tuio_observer.make({"tuio:" + port});
    EXPECT_THAT(observer->status().input_problem, HasSubstr("no TUIO is arriving at 127.0.0.1:" + port));
    EXPECT_EQ(observer->status().class_names->at(7), "7");
    EXPECT_THAT(error_from([&] { tuio_observer.make({"tuio:" + port}); }), HasSubstr("in use"));
    EXPECT_THAT(error_from([&] { tuio_observer.make({"tuio:x"}); }), HasSubstr("tuio:x: 'x' is not"));
    for (const std::string line :
         {"/tuio/_siP siis set 4 7 prop", "/tuio/2Dobj si alive 4",
          "/tuio/2Dobj siiffffffff set 4 7 0.25 0.5 0 0 0 0 0 0", "/tuio/2Dobj si fseq 1",
          "/tuio/2Dblb sifffffffffff set 4 0.25 0.5 0 0.1 0.4 0 0 0 0 0 0", "/tuio/2Dblb si fseq 1"})
        ASSERT_EQ(run_program(items_of(text("oscsend 127.0.0.1 ", port, " ", line), ' ')).status, 0);

    // It goes on being seen, though nothing more is sent.
    NewestFrame frames;
    frames.put(apply_view({.quarter_turns = 1}, make_frame({640, 360}, 1, std::vector<std::uint8_t>(640UL * 360))));
    GpuTurns turns;
    WorkRecords records(1);
    int sightings = 0;
    const auto count = [&](const Observation& seen) {
        const std::vector<Detection>& found = seen.detections;
        const bool right = found.size() == 1 && found[0].class_id == 7 && seen.class_names->at(7) == "prop" &&
                           iou(found[0].box, box_around({180, 160}, {144, 64})) > 0.999;
        sightings += right ? 1 : 0;
    };
    const ObserverLinks links{frames, turns, records, count, messages.notify()};
    ASSERT_TRUE(eventually([&] { return observer->step(links, Clock::now()) && sightings == 3; }));
    EXPECT_EQ(observer->status().input_problem, "");
}

}  // namespace
}  // namespace followspot::test
