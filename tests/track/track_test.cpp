#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "track/assignment.h"
#include "track/tracker.h"
#include "world/view.h"

namespace followspot::test {
namespace {

double best_by_trying_all(const std::vector<Pairing>& offers, int row, int rows, unsigned used) {
    double best = row == rows ? 0 : best_by_trying_all(offers, row + 1, rows, used);
    for (const Pairing& offer : offers) {
        if (offer.row == row && (used >> offer.column & 1) == 0)
            best = std::max(best, offer.gain + best_by_trying_all(offers, row + 1, rows, used | 1U << offer.column));
    }
    return best;
}

TEST(Assignment, IsAsGoodAsTryingEverything) {
    std::minstd_rand random;
    for (int trial = 0; trial < 500; ++trial) {
        std::vector<Pairing> offers;
        for (int i = 0; i < 30; ++i) {
            if (random() % 2 == 0) offers.push_back({i / 5, i % 5, 0.1 * static_cast<double>(1 + random() % 20)});
        }
        const std::vector<int> columns = best_assignment(offers, 6, 5);
        double total = 0;
        for (const Pairing& offer : offers) total += columns[offer.row] == offer.column ? offer.gain : 0;
        ASSERT_NEAR(total, best_by_trying_all(offers, 0, 6, 0), 1e-9) << trial;
    }
}

class Tracking : public testing::Test {
protected:
    /// One frame, with a pixel of noise on each centre.
    std::vector<Track> see(const std::vector<Vec2>& centres, Vec2 size, Duration interval = 16667us) {
        std::vector<Detection> detections;
        detections.reserve(centres.size());
        for (const Vec2 centre : centres)
            detections.push_back({box_around(centre + Vec2{noise(random), noise(random)}, size), 0.9F});
        now += interval;
        Observation observation;
        observation.frame.exposure = now;
        observation.detections = detections;
        tracker.update(observation, now);
        return tracker.tracks(now);
    }

    double seconds() const { return to_seconds(now - (TimePoint() + 1h)); }

    Tracker tracker;
    TimePoint now = TimePoint() + 1h;
    std::minstd_rand random;
    std::normal_distribution<double> noise;
};

TEST_F(Tracking, HoldsSmallFastBallsThatCrossAtUnevenRatesAndLeadsThem) {
    const auto ball = [](double t, double side) {
        return Vec2{960 + side * (1500 * t - 900), 900 - 2500 * t + 2000 * t * t + 20 * side};
    };
    for (int frame = 0; frame < 70; ++frame) {
        const Duration interval = frame % 3 == 0 ? 22ms : 14ms;
        const double t = seconds() + to_seconds(interval);
        const std::vector<Track> tracks = see({ball(t, 1), ball(t, -1)}, {20, 20}, interval);
        if (frame < 20) continue;
        ASSERT_EQ(tracks.size(), 2U);
        EXPECT_LT((place(tracks[0], now + 40ms).box.centre() - ball(t + 0.04, 1)).length(), 8) << frame;
    }
    EXPECT_EQ(tracker.tracks_seen(), 2U);
}

TEST_F(Tracking, AWalkerKeepsItsIdentityThroughAnOcclusionAndItsLightNeverPops) {
    float opacity = 0, darkest_later = 1;
    for (int frame = 0; frame < 240; ++frame) {
        const bool hidden = frame >= 100 && frame < 130;
        const std::vector<Track> tracks =
            see(hidden ? std::vector<Vec2>() : std::vector<Vec2>{{100 + 2.0 * frame, 300}}, {60, 160});
        const float next = tracks.empty() ? 0 : place(tracks[0], now).opacity;
        EXPECT_LE(std::abs(next - opacity), 0.09) << frame;
        opacity = next;
        if (frame > 60) darkest_later = std::min(darkest_later, opacity);
    }
    EXPECT_LT(darkest_later, 1);
    EXPECT_EQ(opacity, 1);
    EXPECT_EQ(tracker.tracks_seen(), 1U);
}

TEST_F(Tracking, FollowsAsManyAsItsLimitAndNoMore) {
    std::vector<Vec2> crowd;
    for (int row = 0; row < 15; ++row) {
        for (int column = 0; column < 20; ++column) crowd.push_back({100.0 * column, 100.0 * row});
    }
    for (int frame = 0; frame < 20; ++frame) see(crowd, {30, 30});
    EXPECT_EQ(see(crowd, {30, 30}).size(), max_tracks);
    EXPECT_EQ(tracker.tracks_seen(), crowd.size());
}

TEST_F(Tracking, ExtrapolationHasALimitAndTheMarginGrowsWithSpeed) {
    for (int frame = 0; frame < 60; ++frame) see({{10.0 * frame, 0}}, {40, 40});
    const Track track = see({{600, 0}}, {40, 40})[0];
    EXPECT_LT(place(track, now + 1h).box.centre().x, 600 + 600 * 0.33);
    EXPECT_NEAR(place(track, now + 50ms, {.on = false}).box.centre().x, 600, 3);
    EXPECT_NEAR(place(track, now, {.margin = 50ms}).box.width(), 40 + 30, 4);
}

TEST(ImmFilter, ARestingPointDoesNotShimmerAndNoDirectionIsSpecial) {
    std::minstd_rand random;
    std::normal_distribution<double> noise;
    ImmFilter filter({}, 1), turned({}, 1);
    double squares = 0;
    for (int frame = 0; frame < 600; ++frame) {
        const double travelled = 500 * std::sin(std::min(frame, 60) * M_PI / 120);
        const Vec2 sample{travelled + noise(random), noise(random)};
        filter.advance(1.0 / 60);
        turned.advance(1.0 / 60);
        filter.correct(sample, 1);
        turned.correct({-sample.y, sample.x}, 1);
        const Vec2 ahead = filter.path().at(40ms);
        ASSERT_NEAR(turned.path().at(40ms).y, ahead.x, 1e-6);
        EXPECT_LT(ahead.x, 508) << "overshoot";
        if (frame >= 180) squares += std::pow((ahead - Vec2{500, 0}).length(), 2);
    }
    EXPECT_LT(std::sqrt(squares / 420), 0.5);
}

TEST(View, EveryPixelLeadsBackToWhereTheSensorSawIt) {
    std::vector<std::uint8_t> pixels(std::size_t{12} * 8);
    std::iota(pixels.begin(), pixels.end(), 0);
    const Frame sensor = make_frame({12, 8}, 1, pixels);
    for (int variant = 0; variant < 8; ++variant) {
        const Frame seen = apply_view({variant % 4, variant >= 4, {0.25, 0.25, 1, 0.75}}, sensor);
        EXPECT_EQ(seen.size, (variant % 2 == 0 ? Size{9, 4} : Size{4, 9}));
        std::set<int> values;
        for (int i = 0; i < 36; ++i) {
            const int x = i % seen.size.width, y = i / seen.size.width;
            EXPECT_EQ(seen.row(y)[x], *pixel_at(sensor, seen.framing.to_sensor({x + 0.5, y + 0.5})));
            values.insert(seen.row(y)[x]);
        }
        EXPECT_EQ(values.size(), 36U);
    }
    EXPECT_EQ(apply_view({.quarter_turns = 1}, sensor).row(0)[0], 84)
        << "clockwise, the bottom left comes to the top left";
}

}  // namespace
}  // namespace followspot::test
