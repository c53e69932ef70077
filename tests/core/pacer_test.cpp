#include <gtest/gtest.h>

#include "tests/core/pacing_rig.h"

namespace followspot::test {
namespace {

class PacerAtRate : public testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(Displays, PacerAtRate, testing::Values(59.94, 119.88, 240));

TEST_P(PacerAtRate, LocksToAJitteryDisplayAndMissesNothing) {
    PacingRig rig;
    rig.hz = GetParam();
    rig.jitter = 300us;
    rig.run(60s);
    const PacingRig::Result result = rig.run(60s);
    EXPECT_EQ(rig.pacer.mode(), PaceMode::late_wake);
    EXPECT_NEAR(1 / to_seconds(rig.pacer.period()), GetParam(), GetParam() * 3e-4);
    EXPECT_EQ(result.missed, 0);
    EXPECT_EQ(result.reported_missed, 0);
    EXPECT_LT(result.worst_forecast, 300us);
    EXPECT_LT(result.longest_latency, 3100us);
}

TEST_P(PacerAtRate, FindsTheRateAgainAfterAModeChange) {
    for (const double before : {50.0, 120.0, 144.0}) {
        PacingRig rig;
        rig.hz = before;
        rig.run(2s);
        rig.hz = GetParam();
        // A display of a whole multiple of the rate still agrees with every swap; only its mode tells.
        if (std::abs(std::remainder(GetParam() / before, 1)) < 0.01 && GetParam() > 1.5 * before)
            rig.pacer.look_for_vsync();
        rig.run(5s);
        EXPECT_NEAR(1 / to_seconds(rig.pacer.period()), GetParam(), 0.1) << "from " << before;
        EXPECT_EQ(rig.run(20s).missed, 0) << "from " << before;
    }
}

TEST(Pacer, WhileItIsWaryItWakesAWholePeriodAheadAndStillMissesNothing) {
    PacingRig rig;
    rig.run(60s);
    const Duration usual = rig.pacer.lead();
    rig.pacer.set_wary(true);
    EXPECT_EQ(rig.run(2s).missed, 0);
    EXPECT_EQ(rig.pacer.lead(), rig.pacer.period());
    rig.pacer.set_wary(false);
    EXPECT_EQ(rig.run(1s).missed, 0);
    EXPECT_LT(rig.pacer.lead(), usual + 500us);
}

TEST(Pacer, WithAReserveALookThatIsSuddenlyHeavierMissesNothing) {
    for (const bool warned : {false, true}) {
        PacingRig rig;
        rig.draw = 1ms;
        rig.run(20s);
        const Duration usual = rig.pacer.lead();
        if (warned) rig.pacer.keep_reserve(rig.now());
        rig.run(1ms);
        rig.draw = 4ms;
        EXPECT_EQ(rig.run(3s).missed > 0, !warned);
        rig.draw = 1ms;
        rig.run(20s);
        if (warned) {
            EXPECT_LT(rig.pacer.lead(), usual + 500us);
        }
    }
}

TEST(Pacer, OutputsOnTheSoftwareClockTickTogetherWheneverTheyStart) {
    const auto first_tick = [](TimePoint start) {
        Pacer pacer(8ms, false);
        pacer.plan(start);
        pacer.drawn(start + 1ms);
        return pacer.swapped(start + 1ms, start + 1ms).time;
    };
    EXPECT_EQ((first_tick(TimePoint() + 1h + 21ms) - first_tick(TimePoint() + 1h + 2ms)) % 8ms, 0ms);
}

TEST(Pacer, DoesNotTakeASlowSwapForVsync) {
    for (const Duration swap_time : {50us, 3000us, 7300us}) {
        PacingRig rig;
        rig.swap = Swap::unsynced;
        rig.unsynced_swap = swap_time;
        rig.draw = 500us;
        rig.run(1s);
        EXPECT_EQ(rig.pacer.mode(), PaceMode::software);
        const PacingRig::Result result = rig.run(10s);
        EXPECT_NEAR(result.frames, 1200, 1);
        EXPECT_EQ(result.reported_missed, 0);
    }
}

TEST(Pacer, NoticesVsyncThatComesLate) {
    PacingRig rig;
    rig.swap = Swap::unsynced;
    rig.unsynced_swap = 50us;
    rig.run(3s);
    rig.swap = Swap::blocking;
    rig.hz = 60;
    rig.run(5s);
    EXPECT_TRUE(rig.pacer.has_vsync());
    EXPECT_NEAR(to_ms(rig.pacer.period()), 1000.0 / 60, 0.01);
}

TEST(Pacer, DoesNotFitItsOwnEchoFromAQueueingSwap) {
    PacingRig rig;
    rig.swap = Swap::queueing;
    rig.hz = 119.88;
    rig.jitter = 100us;
    rig.run(2s);
    rig.stall = 100ms;  // Empties the queue, so that swaps stop blocking.
    rig.run(1s);
    EXPECT_EQ(rig.pacer.mode(), PaceMode::after_swap);
    EXPECT_EQ(rig.run(120s).missed, 0);
    EXPECT_NEAR(1 / to_seconds(rig.pacer.period()), 119.88, 0.03);
}

TEST(Pacer, DrawsStraightAfterTheSwapWhileACompositorDropsFrames) {
    PacingRig rig;
    rig.run(2s);
    rig.drop_share = 0.05;
    const PacingRig::Result dropping = rig.run(10s);
    EXPECT_EQ(rig.pacer.mode(), PaceMode::after_swap);
    EXPECT_GT(dropping.missed, 0);
    EXPECT_EQ(dropping.reported_missed, dropping.missed);
    EXPECT_NEAR(1 / to_seconds(rig.pacer.period()), 120, 0.01);
    rig.drop_share = 0;
    EXPECT_EQ(rig.run(30s).missed, 0);
    EXPECT_EQ(rig.pacer.mode(), PaceMode::late_wake);
}

TEST(Pacer, CountsAStallAndCarriesOnInPhase) {
    for (const Swap swap : {Swap::blocking, Swap::unsynced}) {
        PacingRig rig;
        rig.swap = swap;
        rig.run(5s);
        rig.stall = 500ms;
        EXPECT_EQ(rig.run(1s).reported_missed, 60);
        EXPECT_EQ(rig.run(5s).reported_missed, 0);
    }
}

/// On the software clock, with wake-ups that come a little late.
PacingRig unsynced_rig() {
    PacingRig rig;
    rig.swap = Swap::unsynced;
    rig.unsynced_swap = 50us;
    rig.jitter = 300us;
    return rig;
}

TEST(Pacer, ItsLeadIsWithinAMillisecondOfTheDrawAfterFiveSeconds) {
    PacingRig rig = unsynced_rig();
    rig.stall = 6ms;  // A first frame is slow.
    rig.run(5s);
    for (int second = 0; second < 60; ++second) {
        EXPECT_LT(rig.pacer.lead(), rig.draw + rig.jitter + 1ms);
        EXPECT_EQ(rig.run(1s).reported_missed, 0);
    }
}

TEST(Pacer, LengthensItsLeadAtOnceForAHeavierLookAndShortensItInSeconds) {
    PacingRig rig = unsynced_rig();
    rig.run(10s);
    const Duration usual = rig.pacer.lead();
    rig.draw = 4ms;
    EXPECT_LE(rig.run(10s).reported_missed, 1);
    EXPECT_GE(rig.pacer.lead(), usual + 2900us);
    rig.draw = 1ms;
    rig.run(3s);
    EXPECT_LT(rig.pacer.lead(), usual + 50us);
}

TEST(Pacer, StallsThatKeepComingCostNoMoreThanTwoFrames) {
    for (const Duration interval : {1s, 4s, 12s, 40s, 100s}) {
        PacingRig rig = unsynced_rig();
        rig.run(10s);
        int missed = 0;
        for (int stall = 0; stall < 8; ++stall) {
            rig.stall = 4ms;
            missed += rig.run(interval).reported_missed;
        }
        EXPECT_LE(missed, interval < 15s ? 1 : 2) << to_seconds(interval);
        rig.run(2min);
        EXPECT_LT(rig.pacer.lead(), rig.draw + rig.jitter + 1ms);
    }
}

TEST(Pacer, HoldsTheRateBesideWorkThatCannotBeGoverned) {
    PacingRig rig;
    rig.slices.assign(60, 250us);
    rig.governed = false;
    rig.run(1s);
    EXPECT_EQ(rig.run(120s).missed, 0);
    EXPECT_GT(rig.pacer.lead(), 4ms);
}

}  // namespace
}  // namespace followspot::test
