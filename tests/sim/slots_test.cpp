// What a moving light is told in the closed loop, against the truth.

#include <gtest/gtest.h>

#include <iostream>

#include "io/psn.h"
#include "io/slot_packets.h"
#include "sim/closed_loop.h"

namespace followspot::test {
namespace {

TEST(SlotsInTheLoop, PsnIsWithinTwoCentimetresOfASwayedCardAtItsLookAhead) {
    // As a user would, it moves the zero from below the camera to the stage's own.
    const Settings settings{.backend = "cpu", .stage = {.origin_x_m = 0.04}};
    ClosedLoop loop(settings, {make_scene("sway")});
    SlotTable table(settings);
    SlotEncoder encode = psn_encoder({});
    std::map<Duration, double> mean_m{{0ms, 0}, {50ms, 0}, {100ms, 0}, {200ms, 0}};
    constexpr int frames = 180;
    while (loop.elapsed() < 1s) loop.step();
    for (int frame = 0; frame < frames; ++frame) {
        const TimePoint now = loop.step().exposure;
        table.update(std::make_shared<const WorldState>(loop.world()), now);
        for (auto& [ahead, mean] : mean_m) {
            const PsnTracker sent = parse_psn(encode(table.states(now, ahead), now).back())->trackers.at(0);
            mean += (from_psn(*sent.position) - loop.stage().props_at(now + ahead).at(0).centre).length() / frames;
        }
    }
    for (const auto& [ahead, mean] : mean_m) std::cout << to_ms(ahead) << " ms ahead: " << 1000 * mean << " mm\n";
    EXPECT_LT(mean_m[0ms], 0.02);
    EXPECT_LT(mean_m[50ms], 0.02);
}

TEST(SlotsInTheLoop, EachPerformerKeepsTheirsThroughCrossings) {
    ClosedLoop loop({.model = "floor", .depth = "feet", .outputs = {{.rate_hz = 20}}},
                    {.scene = make_scene("duet"), .camera_hz = 20});
    loop.casting().set_cast({{"Ana"}, {"Ben"}});
    while (loop.elapsed() < 4s) loop.step();
    for (std::size_t who = 0; who < 2; ++who) {
        const Vec2 pixel =
            loop.stage().calibration().camera.project(loop.stage().props_at(loop.world().exposure)[who].centre);
        for (const Track& track : loop.world().tracks) {
            if (track.measured.contains(pixel)) loop.casting().assign(who, track.id);
        }
    }
    SlotTable table({.stage = {.origin_x_m = 0.498, .origin_y_m = 0.042, .turn_deg = 4.76}});
    int apart = 0, followed = 0, swapped = 0;
    double error_m = 0;
    while (loop.elapsed() < 23s) {
        const TimePoint now = loop.step().exposure;
        table.update(std::make_shared<const WorldState>(loop.world()), now);
        const std::vector<StageObject> truth = loop.stage().props_at(now);
        for (std::size_t who = 0; who < 2; ++who) {
            const Vec3 own = truth[who].centre, other = truth[1 - who].centre;
            if (std::abs(own.x - other.x) < 0.8 || std::abs(own.x) > 2.3) continue;
            ++apart;
            const std::optional<StagePlace> sent = table.states(now, {}).at(who).place;
            if (!sent) continue;
            ++followed;
            error_m += (sent->position - own).length();
            swapped += std::abs(sent->position.x - other.x) < std::abs(sent->position.x - own.x) ? 1 : 0;
        }
    }
    std::cout << followed << " of " << apart << " followed, with a mean error of " << error_m / followed << " m\n";
    EXPECT_EQ(swapped, 0);
    // Silence would pass the check above. A slot waits while a name is in doubt.
    EXPECT_GT(followed, apart * 2 / 3);
}

}  // namespace
}  // namespace followspot::test
