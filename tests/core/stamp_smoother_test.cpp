#include "core/stamp_smoother.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace followspot::test {
namespace {

TEST(StampSmoother, TakesMostOfTheJitterOutThoughFramesAreMissingAndTheRateChanges) {
    std::minstd_rand random;
    std::normal_distribution<double> jitter_ms;
    StampSmoother smoother;
    TimePoint exposure(1h);
    for (const double rate_hz : {60.0, 25.0, 59.94}) {
        constexpr int settling = 100, counted = 400;
        double squares = 0;
        for (int frame = 0; frame < settling + counted; ++frame) {
            exposure += from_seconds((random() % 10 == 0 ? 2 : 1) / rate_hz);
            const double error_ms = to_ms(smoother.smooth(exposure + from_ms(jitter_ms(random))) - exposure);
            if (frame >= settling) squares += error_ms * error_ms;
        }
        EXPECT_LT(std::sqrt(squares / counted), 0.4) << rate_hz;
    }
}

TEST(StampSmoother, LeavesEvenStampsAloneAlsoAfterAJump) {
    StampSmoother smoother;
    for (const Duration start : {Duration(1h), Duration(2s), Duration(5h)}) {
        for (int frame = 0; frame < 100; ++frame) {
            const TimePoint stamp(start + from_seconds(frame / 60.0));
            ASSERT_EQ(smoother.smooth(stamp), stamp);
        }
    }
}

}  // namespace
}  // namespace followspot::test
