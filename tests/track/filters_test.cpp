#include <gtest/gtest.h>

#include <algorithm>
#include <type_traits>

#include "track/box_filter.h"
#include "track/corner_filter.h"

namespace followspot::test {
namespace {

// A tracker is checkpointed by copying it, which must not allocate for each filter.
static_assert(std::is_trivially_copyable_v<BoxFilter> && std::is_trivially_copyable_v<CornerFilter>);

TEST(ConstantVelocityKalman, WithoutProcessNoiseItIsLinearRegression) {
    ConstantVelocityKalman filter(1, 1, 1e4);
    for (const double measurement : {2.0, 6.0, 7.0, 9.0}) {
        filter.advance(1, 0, 0);
        filter.correct(measurement, 1);
    }
    // The least-squares line through the five points is 0.8 + 2.1 t, with a variance of 0.6 at its ends.
    EXPECT_NEAR(filter.value(), 9.2, 1e-6);
    EXPECT_NEAR(filter.rate(), 2.1, 1e-6);
    EXPECT_NEAR(filter.innovation_variance(1), 1.6, 1e-6);
    EXPECT_NEAR(filter.squared_mahalanobis(13.2, 1), 10, 1e-5);
}

TEST(ConstantVelocityKalman, ProcessNoiseDoesNotDependOnHowTimeIsDivided) {
    ConstantVelocityKalman whole(0, 1, 2), divided = whole;
    whole.advance(1, 3, 6);
    for (int step = 0; step < 10; ++step) divided.advance(0.1, 3, 6);
    EXPECT_NEAR(whole.innovation_variance(0), 1 + 4 + 9 + 36 / 3.0, 1e-9);
    EXPECT_NEAR(divided.innovation_variance(0), whole.innovation_variance(0), 1e-9);
}

TEST(CornerFilter, KeepsItsOrderThroughAFullTurnAndRestartsAfterAGap) {
    const auto card = [](double angle) {
        const Vec2 x = Vec2{std::cos(angle), std::sin(angle)} * 60, y = Vec2{-std::sin(angle), std::cos(angle)} * 40;
        return Quad{(x + y) * -1, x - y, x + y, y - x};
    };
    CornerFilter filter;
    EXPECT_FALSE(filter.corners().known);
    for (int frame = 0; frame <= 200; ++frame) {
        const Quad truth = card(frame * 0.032);
        Quad measured = truth;
        std::ranges::rotate(measured, measured.begin() + frame % 4);
        filter.correct(measured, true, 16ms);
        ASSERT_TRUE(filter.corners().known);
        for (std::size_t i = 0; i < truth.size(); ++i)
            ASSERT_LT((filter.corners().offsets[i] - truth[i]).length(), 2) << frame;
    }
    EXPECT_GT(filter.corners().rates[0].length(), 100);
    filter.correct(card(0.5), true, 1s);
    EXPECT_EQ(filter.corners().rates[0].length(), 0);
    EXPECT_EQ((filter.corners().offsets[0] - card(0.5)[0]).length(), 0);
}

}  // namespace
}  // namespace followspot::test
