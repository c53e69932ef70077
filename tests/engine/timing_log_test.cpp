#include "engine/timing_log.h"

#include <gtest/gtest.h>

namespace followspot::test {
namespace {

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
