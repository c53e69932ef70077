#include "core/quality_policy.h"

#include <gtest/gtest.h>

#include <random>

#include "tests/core/pacing_rig.h"

namespace followspot::test {
namespace {

/// A made-up GPU at 120 Hz, on which a layer or a network costs in proportion to its pixels.
class Adapting : public testing::Test {
protected:
    Duration draw() const { return fixed_draw + scaled(layers, std::pow(policy.quality().detail, 2)); }

    /// Returns how often the quality changed.
    int run(Duration length) {
        int changes = 0;
        for (const TimePoint end = now + length; now < end; now += 250ms) {
            const double noise = std::uniform_real_distribution(0.9, 1.1)(random);
            const GpuLoad load{from_seconds(1.0 / 120), scaled(draw(), noise),
                               scaled(network, std::pow(policy.quality().network, 2)), can_shrink};
            changes += policy.update(load, now) ? 1 : 0;
        }
        return changes;
    }

    QualityPolicy policy;
    Duration fixed_draw = 700us, layers{}, network = 9ms;
    bool can_shrink = true;
    TimePoint now = TimePoint() + 1h;
    std::minstd_rand random;
};

TEST_F(Adapting, AHeavyLookGivesWayWithinASecondAndComesBackAfterIt) {
    layers = 2300us;
    EXPECT_EQ(run(1min), 0);
    layers = 6300us;
    run(1s);
    EXPECT_LT(policy.quality().detail, 1);
    EXPECT_EQ(policy.quality().network, 1);

    PacingRig rig;
    rig.slices.assign(36, 250us);
    rig.draw = draw();
    rig.run(5s);
    const PacingRig::Result result = rig.run(10s);
    EXPECT_EQ(result.missed, 0);
    EXPECT_GT(result.inferences, 450);

    layers = 300us;
    run(15s);
    EXPECT_EQ(policy.quality(), Quality());
}

TEST_F(Adapting, TheNetworkShrinksLastAndOnlyIfItCan) {
    fixed_draw = 5ms;
    can_shrink = false;
    run(1min);
    EXPECT_EQ(policy.quality(), (Quality{0.35, 1}));
    can_shrink = true;
    run(10s);
    EXPECT_LT(policy.quality().network, 1);
    fixed_draw = 1ms;
    run(30s);
    EXPECT_EQ(policy.quality(), Quality());
}

TEST_F(Adapting, NoSteadyLoadMakesItFlicker) {
    for (int trial = 0; trial < 300; ++trial) {
        policy = {};
        fixed_draw = from_ms(std::uniform_real_distribution(0.3, 5.0)(random));
        layers = from_ms(std::uniform_real_distribution(0.0, 20.0)(random));
        network = from_ms(std::uniform_real_distribution(0.0, 20.0)(random));
        run(30s);
        EXPECT_LE(run(10min), 2) << to_ms(fixed_draw) << " " << to_ms(layers) << " " << to_ms(network);
    }
}

}  // namespace
}  // namespace followspot::test
