#include <gtest/gtest.h>

#include "track/tracker.h"

namespace followspot::test {
namespace {

/// A walker who waves. The first observer gives boxes alone, and the second also gives a hand.
class TrackedPose : public testing::Test {
protected:
    static Vec2 centre_at(TimePoint time) { return {200 + 150 * to_seconds(time - start), 300}; }
    static Vec2 hand_at(TimePoint time) {
        return centre_at(time) + Vec2{0, 60 * std::sin(5 * to_seconds(time - start))};
    }

    void see(std::size_t observer, TimePoint exposure) {
        Observation observation;
        observation.observer = observer;
        observation.frame.exposure = exposure;
        observation.detections = {{box_around(centre_at(exposure), {100, 200}), 0.9F}};
        if (observer == 1) {
            const Vec2 hand = hand_at(exposure);
            observation.keypoint_count = 1;
            observation.keypoints = {{static_cast<float>(hand.x), static_cast<float>(hand.y), 1}};
        }
        tracker.update(observation, now);
    }

    /// The second observer's results come a frame late.
    Track walk(Duration time, bool with_pose) {
        for (const TimePoint end = now + time; now < end;) {
            now += 20ms;
            see(0, now);
            if (with_pose) see(1, now - 20ms);
        }
        return tracker.tracks(now).at(0);
    }

    static constexpr TimePoint start = TimePoint() + 1h;
    TimePoint now = start;
    Tracker tracker;
};

TEST_F(TrackedPose, ComesFromAnyObserverAndIsLedFromItsOwnExposure) {
    const Track track = walk(1200ms, true);
    ASSERT_EQ(track.pose.size(), 1U);
    EXPECT_EQ(track.pose_sighting.seen, now - 20ms);
    const JointPlacement hand = place(track, track.pose[0], now + 30ms);
    EXPECT_LT((hand.place - hand_at(now + 30ms)).length(), 4);
    EXPECT_EQ(hand.confidence, 1);
    EXPECT_LT((place(track, track.pose[0], now + 30ms, {.on = false}).place - hand_at(now - 20ms)).length(), 2);
}

TEST_F(TrackedPose, GoesWithItsTrackAndFadesWhenOnlyBoxesCome) {
    walk(1s, true);
    Track track = walk(360ms, false);
    ASSERT_EQ(track.pose.size(), 1U);
    EXPECT_EQ(place(track, track.pose[0], now).confidence, 1);
    const Vec2 offset = place(track, track.pose[0], now).place - centre_at(now);
    track = walk(1s, false);
    EXPECT_LT((place(track, track.pose[0], now).place - centre_at(now) - offset).length(), 10);
    EXPECT_EQ(place(track, track.pose[0], now).confidence, 0);
    EXPECT_EQ(place(track, now).opacity, 1);
}

}  // namespace
}  // namespace followspot::test
