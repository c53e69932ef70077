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

TEST(TimingLog, TheStagesLeadFromArrivalToTheFirstSwapThatShowsTheFrame) {
    TimingLog log;
    const TimePoint start = TimePoint() + 1h;
    const auto draw = [&](Duration wake, Duration exposure) {
        const TimePoint at = start + wake;
        log.add({.wake = at,
                 .draw_end = at + 9ms,
                 .swap_end = at + 19ms,
                 .presentation = {at + 19ms},
                 .exposure = start + exposure},
                start);
    };
    const auto at = [&](int ms) { return start + ms * 1ms; };
    draw(0ms, -50ms);
    log.add(LatencyRecord{at(0), at(10), at(11), at(13), at(16), at(20), at(25), at(31), at(38)});
    draw(26ms, -50ms);
    draw(46ms, 0ms);
    draw(66ms, 0ms);
    const LatencyStages latency = log.recent(1s).stages;
    ASSERT_EQ(latency.stages.size(), 10);
    for (int stage = 0; stage < 10; ++stage) EXPECT_DOUBLE_EQ(latency.stages[stage].time.p50_ms, stage + 1);
    EXPECT_DOUBLE_EQ(latency.arrival_to_tracks.p50_ms, 28);
    EXPECT_DOUBLE_EQ(latency.arrival_to_swap.p50_ms, 55);

    // One that is never drawn, from an observer that gives no times.
    log.add(LatencyRecord{at(70), at(71), at(72), {}, {}, {}, at(76), at(77), at(78)});
    draw(86ms, 75ms);
    const LatencyStages later = log.recent(1s).stages;
    EXPECT_EQ(later.arrival_to_tracks.count, 2);
    EXPECT_EQ(later.arrival_to_swap.count, 1);
    EXPECT_DOUBLE_EQ(later.stages[3].time.mean_ms, 4);
}

}  // namespace
}  // namespace followspot::test
