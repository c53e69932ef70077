#include <gtest/gtest.h>

#include "tests/core/pacing_rig.h"

namespace followspot::test {
namespace {

/// Fifteen milliseconds of network, in uneven slices.
void add_network(PacingRig& rig) {
    for (int i = 0; i < 60; ++i) rig.slices.push_back(190us + i % 7 * 20us);
    rig.run(2s);
}

TEST(Governor, NeverDelaysADrawAndUsesMostOfEachGap) {
    for (const double hz : {59.94, 119.88, 240.0}) {
        for (const double draw_share : {0.12, 0.36, 0.84}) {
            PacingRig rig;
            rig.hz = hz;
            rig.draw = from_seconds(draw_share / hz);
            rig.jitter = 50us;
            add_network(rig);
            const PacingRig::Result result = rig.run(20s);
            SCOPED_TRACE(testing::Message() << hz << " Hz, drawing " << draw_share);
            EXPECT_EQ(result.missed, 0);
            EXPECT_LE(result.longest_wait, 0us);
            const double free_ms = 20 * hz * (1000 * (1 - draw_share) / hz - 0.65 - to_ms(switch_time));
            EXPECT_GT(result.inferences * 15, free_ms);
        }
    }
}

TEST(Governor, SurvivesSlicesThatSlowDownByThirtyPercent) {
    PacingRig rig;
    rig.draw = 3ms;
    add_network(rig);
    const int before = rig.run(5s).inferences;
    for (Duration& slice : rig.slices) slice = scaled(slice, 1.3);
    const PacingRig::Result result = rig.run(5s);
    EXPECT_EQ(result.missed, 0);
    EXPECT_LE(result.longest_wait, 0us);
    EXPECT_NEAR(result.inferences * 1.3, before, 0.05 * before);
}

TEST(Governor, KeepsClearOfAVblankThatNeedsTheGpu) {
    PacingRig rig;
    rig.swap_needs_gpu = true;
    add_network(rig);
    const PacingRig::Result result = rig.run(60s);
    EXPECT_EQ(result.missed, 0);
    EXPECT_GT(result.inferences, 60 * 40);
}

TEST(Governor, RunsASliceThatFitsNoGapAndSaysSo) {
    PacingRig rig;
    rig.draw = 6ms;
    rig.slices = {200us, 3ms, 200us};
    rig.run(2s);
    EXPECT_GT(rig.run(5s).inferences, 100);
    EXPECT_GT(rig.governor->oversized_count(), 100U);
}

TEST(Governor, DetectsEvenWhenDrawingTakesTheWholePeriod) {
    PacingRig rig;
    rig.draw = 8300us;
    add_network(rig);
    EXPECT_GT(rig.run(10s).inferences, 0);
}

TEST(Governor, RunsFreeWithNoForecastOrAStaleOne) {
    Governor governor({{1ms, 1ms, 1ms}, 3ms});
    const TimePoint start = TimePoint() + 1h;
    const Gap gap{start, start + 2500us, start + 8ms, start + 4ms};
    EXPECT_EQ(governor.slices_to_launch(0, {}, start), 3U);
    EXPECT_EQ(governor.slices_to_launch(0, gap, start), 1U);
    EXPECT_EQ(governor.slices_to_launch(0, gap, start + 2ms), 0U);
    EXPECT_EQ(governor.slices_to_launch(0, gap, start + 500ms), 3U);
}

TEST(Governor, ExpectsALongerLatencyFromNarrowGaps) {
    Governor governor({{2ms}, 2ms});
    Duration latency{};
    for (TimePoint start = TimePoint() + 1h; start < TimePoint() + 1h + 2s; start += 8ms)
        latency = governor.expected_latency({start, start + 1ms, start + 8ms}, start);
    EXPECT_NEAR(to_ms(latency), 20 + 3.2, 0.5);
}

TEST(Governor, SeveralOutputsLeaveItOnlyTheTimeInWhichNoneDrawsAndOneThatHasStalledIsLeftOut) {
    const TimePoint now = TimePoint() + 1h;
    const auto gap = [&](Duration open, Duration close) {
        return Gap{now + open, now + close, now + close + 2ms, now + open + 1ms};
    };
    const Gap fast = gap(-1ms, 5ms), slow = gap(-11ms, 3ms), stalled = gap(-500ms, -494ms);
    const Gap common = common_gap(std::array{fast, Gap(), slow, stalled}, now);
    EXPECT_EQ(common.open, fast.open);
    EXPECT_EQ(common.close, slow.close);
    EXPECT_EQ(common.next_open, slow.next_open);
    EXPECT_EQ(common_gap(std::array{stalled, Gap()}, now).close, stalled.close);
}

}  // namespace
}  // namespace followspot::test
