#include "engine/live_show.h"

#include <gmock/gmock.h>

#include "tests/support/files.h"
#include "track/object_lock.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

class Live : public testing::Test {
protected:
    bool soon(const std::function<bool(const EngineStatus&)>& condition) {
        return eventually([&] { return live.poll() && condition(live.engine().status()); });
    }
    bool soon_lit(bool lit) {
        return soon([&](const EngineStatus&) {
            return live.output_picture().pixels && centre_of_light(live.output_picture()).has_value() == lit;
        });
    }
    void set(const std::string& path, const Value& value) {
        Show changed = live.show();
        control_at(changed, path).assign(value);
        live.apply(changed);
    }

    static std::string ball(int width) {
        return text("gst:videotestsrc pattern=ball ! video/x-raw,height=120,framerate=30/1,width=", width);
    }

    Messages messages;
    LiveShow live{{{.source = ball(160), .model = "blobs", .output_size = {96, 72}, .rate_hz = 30}},
                  {.make_gl = [](const Settings&) { return make_headless_gl(); }, .previews = true},
                  messages.notify()};
};

TEST_F(Live, ANewSourceTakesOverAndABadOneLeavesTheOld) {
    set("camera.source", ball(200));
    EXPECT_TRUE(soon([](const EngineStatus& status) { return status.inference.frame.size.width == 200; }));
    set("camera.source", std::string("/no/such/clip.avi"));
    EXPECT_TRUE(soon([&](auto&) { return messages.all.copy().find("clip.avi") != std::string::npos; }));
    EXPECT_THAT(messages.all.copy(), HasSubstr("the source in use runs on"));
    set("camera.rotate", 90.0);
    EXPECT_TRUE(soon([](const EngineStatus& status) { return status.inference.frame.size.height == 200; }));
}

TEST_F(Live, AnotherOutputRestartsTheEngineAndKeepsTheStatistics) {
    ASSERT_TRUE(soon_lit(true));
    const std::uint64_t before = live.engine().status().run.frames.count;
    set("output.size", std::string("64x48"));
    EXPECT_EQ(live.engine().output_size(), (Size{64, 48}));
    EXPECT_GE(live.engine().status().run.frames.count, before);
    EXPECT_TRUE(soon([](const EngineStatus& status) { return !status.inference.tracks.empty(); }));
}

TEST_F(Live, TheBlackoutGoesOnAndOff) {
    ASSERT_TRUE(soon_lit(true));
    set("master.blackout", true);
    EXPECT_TRUE(soon_lit(false));
    set("master.blackout", false);
    EXPECT_TRUE(soon_lit(true));
}

TEST(Lock, ItPassesToANewIdentityAndNeverToANeighbour) {
    ObjectLock lock(1);
    const auto lit_among = [&](std::initializer_list<std::uint32_t> ids) {
        const auto tracks = std::make_unique<TrackSet>();
        for (const std::uint32_t id : ids) tracks->items[tracks->count++] = {.id = id, .detection = 0};
        lock.apply(*tracks);
        return tracks->count == 1 ? tracks->items[0].id : 0;
    };
    EXPECT_EQ(lit_among({2, 1}), 1);
    EXPECT_EQ(lit_among({1, 2, 3}), 1);
    EXPECT_EQ(lit_among({2, 3}), 0);
    EXPECT_EQ(lit_among({2, 3, 4}), 4);
    EXPECT_EQ(lock.id(), 4);
}

TEST(TimingLog, ItKeepsTheWorstFramesWithTheirCauses) {
    TimingLog log;
    const TimePoint start = TimePoint() + 1h;
    TimePoint shown = start;
    const auto add = [&](Duration late, Duration draw, int missed) {
        const TimePoint wake = shown + 8ms + late;
        const Duration length = (1 + missed) * 10ms;
        shown += length;
        log.add({wake, wake + draw, wake + draw, {.time = shown, .frame_time = length, .missed = missed}, 2ms, 10ms},
                start);
    };
    add(0ms, 1ms, 0);
    add(25ms, 1ms, 3);
    log.add({WorkRecord::Kind::slice, shown + 7ms, 3ms});
    add(0ms, 5ms, 1);
    for (int frame = 0; frame < 110; ++frame) add(0ms, 1ms, 0);
    const RecentTiming recent = log.recent(95ms);
    EXPECT_EQ(recent.frames.size(), 10);
    EXPECT_EQ(recent.slowest_in_second, 10ms);
    EXPECT_EQ(recent.slowest_in_minute, 40ms);
    ASSERT_EQ(recent.worst.size(), 2);
    EXPECT_EQ(recent.worst[0].cause, "the system woke the renderer 25.0 ms late");
    EXPECT_EQ(recent.worst[1].cause, "drawing took 5.0 ms while inference held the GPU");
}

}  // namespace
}  // namespace followspot::test
