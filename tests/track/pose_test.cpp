#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "track/pose_filter.h"

namespace followspot::test {
namespace {

using Points = std::vector<Vec2>;

constexpr std::size_t left_elbow = 7, left_wrist = 9, right_wrist = 10;
constexpr Vec2 box_size{300, 650};
constexpr Duration lead = 40ms;

/// A figure with a trunk of 200 px that sways, and swings its arms and legs.
Points dancer_at(double t) {
    const Vec2 neck{900 + 150 * std::sin(2 * t), 300 + 20 * std::sin(7 * t)};
    Points joints(coco_keypoints, neck + Vec2{0, -80});
    for (const std::size_t side : {0, 1}) {
        const double outward = side == 0 ? 1 : -1, swing = std::sin(5 * t + 2.2 * static_cast<double>(side));
        const auto from = [&](std::size_t joint, double length, double angle) {
            return joints[joint + side] + Vec2{outward * std::sin(angle), std::cos(angle)} * length;
        };
        joints[1 + side] = joints[0] + Vec2{12 * outward, -12};
        joints[3 + side] = joints[0] + Vec2{30 * outward, 0};
        joints[5 + side] = neck + Vec2{70 * outward, 0};
        joints[7 + side] = from(5, 120, 1.2 + 0.6 * swing);
        joints[9 + side] = from(7, 100, 1.6 + swing);
        joints[11 + side] = neck + Vec2{40 * outward, 200};
        joints[13 + side] = from(11, 170, 0.3 - 0.2 * swing);
        joints[15 + side] = from(13, 170, 0.1);
    }
    return joints;
}

TimePoint time_at(double t) {
    return TimePoint() + 1h + from_seconds(t);
}

class Poses : public testing::Test {
protected:
    std::vector<Keypoint> detect(const Points& points) {
        std::vector<Keypoint> seen;
        for (const Vec2 point : points)
            seen.push_back(
                {static_cast<float>(point.x + noise(random)), static_cast<float>(point.y + noise(random)), 0.9F});
        return seen;
    }

    std::vector<Joint> see(const std::vector<Keypoint>& seen, double t) {
        filter.correct(seen, time_at(t), box_size);
        return filter.predict();
    }

    static double error_px(const std::vector<Joint>& pose, const Points& truth) {
        double sum = 0;
        for (std::size_t i = 0; i < truth.size(); ++i) sum += (pose[i].path.at(lead) - truth[i]).length();
        return sum / static_cast<double>(truth.size());
    }

    /// The error of the prediction, as a share of the error of the last detection.
    double share_of_holding(const std::function<Points(double)>& truth, const std::function<double()>& interval_s) {
        filter = {};
        double predicted = 0, held = 0;
        for (double t = 0; t < 5;) {
            const std::vector<Keypoint> seen = detect(truth(t));
            const Points later = truth(t + to_seconds(lead));
            predicted += error_px(see(seen, t), later) * static_cast<double>(later.size());
            for (std::size_t i = 0; i < later.size(); ++i) held += (Vec2{seen[i].x, seen[i].y} - later[i]).length();
            t += interval_s();
        }
        return predicted / held;
    }

    PoseFilter filter;
    std::minstd_rand random;
    std::normal_distribution<double> noise{0, 2};
};

TEST_F(Poses, AreLedAtAnyCameraRateAndOverDroppedFrames) {
    for (const double rate_hz : {10, 24, 30, 60, 120})
        EXPECT_LT(share_of_holding(dancer_at, [&] { return 1 / rate_hz; }), 0.55) << rate_hz;
    EXPECT_LT(share_of_holding(dancer_at, [&] { return 0.004 + 0.01 * static_cast<double>(random() % 7); }), 0.55);
}

TEST_F(Poses, WithAnotherNumberOfKeypointsAreLedOneByOne) {
    for (const std::size_t count : {1, 4, 16, 18, max_keypoints}) {
        const auto truth = [&](double t) {
            Points points(count);
            for (std::size_t i = 0; i < count; ++i) points[i] = dancer_at(t)[(left_wrist + i) % coco_keypoints];
            return points;
        };
        EXPECT_LT(share_of_holding(truth, [] { return 1.0 / 60; }), 0.55) << count;
    }
}

TEST_F(Poses, MoveTurnScaleAndMirrorWithThePicture) {
    for (const Affine map : {Affine{{-700, 350}}, Affine{{}, {0.125, 0}, {0, 0.125}}, Affine{{}, {3, 4}, {-4, 3}},
                             Affine{{1920, 0}, {-1, 0}, {0, 1}}}) {
        filter = {};
        PoseFilter other;
        const double scale = map.per_x.length();
        for (int frame = 0; frame < 90; ++frame) {
            std::vector<Keypoint> seen = detect(dancer_at(frame / 60.0));
            if (frame % 20 == 19) seen[left_wrist].x += 200;
            const std::vector<Joint> pose = see(seen, frame / 60.0);
            for (Keypoint& keypoint : seen) {
                const Vec2 place = map({keypoint.x, keypoint.y});
                keypoint = {static_cast<float>(place.x), static_cast<float>(place.y), keypoint.confidence};
            }
            other.correct(seen, time_at(frame / 60.0), box_size * scale);
            const std::vector<Joint> mapped = other.predict();
            for (std::size_t i = 0; i < pose.size(); ++i)
                ASSERT_LT((mapped[i].path.at(lead) - map(pose[i].path.at(lead))).length(), 0.05 * scale) << frame;
        }
    }
}

TEST_F(Poses, AtRestDoNotShimmer) {
    for (const double rate_hz : {30, 60, 120}) {
        filter = {};
        const Points still = dancer_at(0);
        double predicted_px = 0, detected_px = 0;
        std::vector<Keypoint> seen = detect(still);
        std::vector<Joint> pose = see(seen, 0);
        for (int frame = 1; frame < 4 * rate_hz; ++frame) {
            const std::vector<Keypoint> seen_before = std::exchange(seen, detect(still));
            const std::vector<Joint> before = std::exchange(pose, see(seen, frame / rate_hz));
            for (std::size_t i = 0; frame > rate_hz && i < still.size(); ++i) {
                predicted_px += (pose[i].path.at(lead) - before[i].path.at(lead)).length();
                detected_px += std::hypot(seen[i].x - seen_before[i].x, seen[i].y - seen_before[i].y);
            }
        }
        RecordProperty(std::to_string(std::lround(rate_hz)) + "_hz", std::to_string(predicted_px / detected_px));
        EXPECT_LT(predicted_px, 0.25 * detected_px) << rate_hz;
    }
}

TEST_F(Poses, IgnoreAJumpOrASwapOfOneFrame) {
    for (int frame = 0; frame < 240; ++frame) {
        const double t = frame / 60.0;
        std::vector<Keypoint> seen = detect(dancer_at(t));
        if (frame % 20 == 9) seen[left_wrist].y += 250;
        for (std::size_t left = 5; frame % 20 == 19 && left < seen.size(); left += 2)
            std::swap(seen[left], seen[left + 1]);
        const std::vector<Joint> pose = see(seen, t);
        const Points truth = dancer_at(t + to_seconds(lead));
        for (std::size_t i = 0; frame > 5 && i < truth.size(); ++i)
            ASSERT_LT((pose[i].path.at(lead) - truth[i]).length(), 45) << frame << " " << i;
    }
}

TEST_F(Poses, FollowAJumpOrASwapThatLastsAndDoNotOvershoot) {
    for (const bool swap : {false, true}) {
        filter = {};
        const auto changed = [&](Points points) {
            if (swap) std::swap(points[left_wrist], points[right_wrist]);
            if (!swap) points[left_wrist].y += 250;
            return points;
        };
        for (int frame = 0; frame < 90; ++frame) {
            const double t = frame / 60.0;
            const Vec2 wrist =
                see(detect(frame < 60 ? dancer_at(t) : changed(dancer_at(t))), t)[left_wrist].path.at(lead);
            if (frame < 60) continue;
            const Points later = dancer_at(t + to_seconds(lead));
            const double from_new = (wrist - changed(later)[left_wrist]).length();
            EXPECT_LT(frame < 64 ? std::min(from_new, (wrist - later[left_wrist]).length()) : from_new, 40) << frame;
        }
    }
}

TEST_F(Poses, CarryAHiddenJointWithItsLimbAndLoseConfidenceInIt) {
    const auto walker_at = [](double t) {
        Points points = dancer_at(0);
        for (Vec2& point : points) point.x += 300 * std::sin(3 * t);
        return points;
    };
    for (int frame = 0; frame < 150; ++frame) {
        const double t = frame / 60.0;
        const bool hidden = frame >= 40 && frame < 120;
        std::vector<Keypoint> seen = detect(walker_at(t));
        if (hidden) {
            seen[left_elbow] = {0, 0, 0.05F};
            seen[left_wrist] = {std::nanf(""), 0, 1};
        }
        const std::vector<Joint> pose = see(seen, t);
        for (const std::size_t joint : {left_elbow, left_wrist}) {
            if (frame < 10) continue;
            EXPECT_LT((pose[joint].path.at(lead) - walker_at(t + to_seconds(lead))[joint]).length(), 30) << frame;
            // One frame without it must not make its light blink.
            if (!hidden || frame == 40) {
                EXPECT_GT(pose[joint].confidence, 0.7) << frame;
            } else if (frame > 60) {
                EXPECT_LT(pose[joint].confidence, 0.2) << frame;
            }
        }
    }
}

TEST_F(Poses, StartAfreshAfterALongGapAndIgnoreAnOlderFrame) {
    for (int frame = 0; frame < 30; ++frame) see(detect(dancer_at(frame / 60.0)), frame / 60.0);
    const std::vector<Keypoint> seen = detect(dancer_at(2));
    const std::vector<Joint> pose = see(seen, 2);
    for (std::size_t i = 0; i < seen.size(); ++i) EXPECT_EQ(pose[i].path.points.back(), (Vec2{seen[i].x, seen[i].y}));
    for (const double t : {2.0, 1.9}) EXPECT_EQ(see(detect(dancer_at(1)), t)[0].path.points, pose[0].path.points);
}

TEST_F(Poses, StayFiniteAndNearWhateverIsDetected) {
    double t = 0;
    for (int frame = 0; frame < 2000; ++frame) {
        const unsigned spread_px = frame % 400 < 100 ? 1 : 1000;
        std::vector<Keypoint> seen(coco_keypoints);
        for (Keypoint& keypoint : seen) {
            keypoint = {static_cast<float>(random() % spread_px), static_cast<float>(random() % spread_px),
                        static_cast<float>(random() % 4) / 3};
        }
        t += std::pow(10, -1.0 - static_cast<double>(random() % 4));
        for (const Joint& joint : see(seen, t)) ASSERT_LT(joint.path.at(lead).length(), 10000) << frame;
    }
}

}  // namespace
}  // namespace followspot::test
