// Taught props and tags: who they are, where they are in space, and where they will be.

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>
#include <random>

#include "track/object_lock.h"
#include "track/plane_pose.h"
#include "track/tracker.h"

namespace followspot::test {
namespace {

using std::numbers::pi;

constexpr TimePoint start = TimePoint() + 1h;
constexpr Duration latency = 50ms;
constexpr Vec2 a3_m{0.42, 0.297};

TimePoint at_frame(int frame) {
    return start + from_seconds(frame / 60.0);
}

Quad square(Vec2 centre, double radius, double turn = 0) {
    Quad corners;
    for (int i = 0; i < 4; ++i)
        corners[i] = centre + Vec2{std::cos(turn + pi * (i - 1.5) / 2), std::sin(turn + pi * (i - 1.5) / 2)} * radius;
    return corners;
}

Observation seeing(int frame, const std::vector<PropSighting>& props, const Framing& framing = {}) {
    Observation observation{.frame = {.size = {640, 480}, .exposure = at_frame(frame), .framing = framing},
                            .props = props};
    for (const PropSighting& prop : props) {
        const auto [left, right] = std::ranges::minmax(*prop.corners, {}, &Vec2::x);
        const auto [top, bottom] = std::ranges::minmax(*prop.corners, {}, &Vec2::y);
        observation.detections.push_back(
            {box_around(Vec2{left.x + right.x, top.y + bottom.y} * 0.5, {right.x - left.x, bottom.y - top.y}), 0.3F});
    }
    return observation;
}

std::vector<Track> after(Tracker& tracker, const Observation& observation) {
    tracker.update(observation, observation.frame.exposure);
    return tracker.tracks(observation.frame.exposure);
}

double furthest_px(const Quad& a, const Quad& b) {
    double furthest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) furthest = std::max(furthest, (a[i] - b[i]).length());
    return furthest;
}

TEST(PropTracks, APropIsLitAtOnceAndPlacedJustAsItWasMeasured) {
    Tracker tracker;
    std::minstd_rand random(1);
    std::normal_distribution<double> noise;
    for (int frame = 0; frame < 60; ++frame) {
        Quad corners = square({100.0 + 5 * frame, 200}, 60, 2 + 0.1 * frame);
        for (Vec2& corner : corners) corner = corner + Vec2{noise(random), noise(random)};
        Observation observation = seeing(frame, {{.corners = corners}, {.corners = square({90, 3.0 * frame}, 20)}});
        observation.detections[1].class_id = 1;
        observation.props[1].corners.reset();
        const std::vector<Track> tracks = after(tracker, observation);
        ASSERT_EQ(tracks.size(), 2U);
        EXPECT_TRUE(tracks[0].corners.known && !tracks[1].corners.known);
        EXPECT_LT(furthest_px(place(tracks[0], at_frame(frame)).corners, corners), 1e-6);
        for (std::size_t i = 0; i < 2; ++i) {
            const Placement placed = place(tracks[i], at_frame(frame));
            EXPECT_EQ(placed.opacity, 1);
            EXPECT_GT(iou(placed.box, observation.detections[i].box), 0.9999);
        }
    }
}

TEST(PropTracks, ALostPropFadesAndComesBackAsItselfWithoutFlying) {
    for (const int away_frames : {3, 6000}) {
        Tracker tracker;
        const Quad elsewhere = square({500, 400}, 40);
        int frame = 0;
        for (; frame < 30; ++frame) after(tracker, seeing(frame, {{.corners = square({50.0 + 2 * frame, 60}, 40)}}));
        for (; frame < 30 + away_frames; ++frame) {
            const std::vector<Track> tracks = after(tracker, seeing(frame, {}));
            ASSERT_TRUE(frame < 64 ? tracks.at(0).missed : frame < 66 || tracks.empty()) << frame;
        }
        for (int since = 0; since < 20; ++since, ++frame) {
            const Track track = after(tracker, seeing(frame, {{.corners = elsewhere}})).at(0);
            EXPECT_EQ(track.id, 1U);
            EXPECT_NEAR(place(track, at_frame(frame)).opacity, std::min(1.0, since / 12.0), 0.01);
            EXPECT_LT(furthest_px(place(track, at_frame(frame) + latency).corners, elsewhere), 0.5);
        }
    }
}

TEST(PropTracks, TagsGoByTheirNumbersAndCopiesOfOneByTheirPlaces) {
    Tracker tracker;
    for (int frame = 0; frame < 40; ++frame) {
        const double x = 10.0 * frame;
        std::vector<PropSighting> tags{
            {3, square({x, 100}, 30)}, {4, square({400 - x, 100}, 30)}, {4, square({x, 300}, 30)}};
        const std::vector<PropSighting> in_order = tags;
        std::ranges::rotate(tags, tags.begin() + frame % 3);
        const std::vector<Track> tracks = after(tracker, seeing(frame, tags));
        ASSERT_EQ(tracks.size(), 3U);
        for (std::size_t i = 0; i < 3; ++i) {
            EXPECT_EQ(tracks[i].tag, in_order[i].tag);
            EXPECT_LT(furthest_px(place(tracks[i], at_frame(frame)).corners, *in_order[i].corners), 1e-6);
        }
    }
}

TEST(PropTracks, ALockWaitsForItsOwnTag) {
    Tracker tracker;
    ObjectLock lock(1);
    for (int frame = 0; frame < 120; ++frame) {
        std::vector<Track> tracks =
            after(tracker, seeing(frame, {{frame < 5 || frame > 100 ? 1 : 2, square({99, 99}, 30)}}));
        lock.apply(tracks);
        EXPECT_EQ(lock.id(), 1U);
        EXPECT_TRUE(frame <= 100 || tracks.at(0).tag == 1);
    }
}

TEST(PropTracks, CornersThatCrossOrAreNoNumbersAreNoSighting) {
    Tracker tracker;
    Observation observation = seeing(0, std::vector<PropSighting>(3, {.corners = square({99, 99}, 30)}));
    std::swap((*observation.props[0].corners)[0], (*observation.props[0].corners)[1]);
    (*observation.props[1].corners)[2].x = NAN;
    observation.props[2].corners = Quad{};
    EXPECT_TRUE(after(tracker, observation).empty());
}

TEST(PropTracks, TheCornersOfASpinningPropArePredictedOnTheirCircle) {
    Tracker tracker;
    const auto truth = [](TimePoint time) {
        const double t = to_seconds(time - start);
        return square({100 + 200 * t, 200}, 100, 2 * pi * t);
    };
    for (int frame = 0; frame < 120; ++frame) {
        const Track track = after(tracker, seeing(frame, {{.corners = truth(at_frame(frame))}})).at(0);
        const TimePoint photon = at_frame(frame) + latency;
        // Along the tangent they would be 5 px off.
        EXPECT_TRUE(frame < 15 || furthest_px(place(track, photon).corners, truth(photon)) < 1.5) << frame;
    }
}

TEST(PlanePose, OneOfTheTwoSolutionsIsExactAndFitsBest) {
    std::minstd_rand random(2);
    std::uniform_real_distribution<double> any(-1, 1);
    for (int round = 0; round < 300; ++round) {
        PlanePose truth{{0.4 * any(random), 0.4 * any(random), 3 + 2 * any(random)},
                        Vec2{any(random), any(random)} * 0.7,
                        3 * any(random)};
        if (round == 0) truth = {{0, 0, 1}};
        const Vec2 size_m{round % 2 == 0 ? 0.4 : -0.4, 0.25};
        Quad ideal;
        std::ranges::transform(truth.corners(size_m), ideal.begin(),
                               [](Vec3 at) { return Vec2{at.x, at.y} * (1 / at.z); });
        const PlanePose found = solve_plane_pose(ideal, size_m)[0].pose;
        for (std::size_t i = 0; i < 4; ++i)
            EXPECT_LT((found.corners(size_m)[i] - truth.corners(size_m)[i]).length(), 2e-4) << round;
    }
}

/// A board before a camera with a distorting lens, and a projector half a metre to its side.
class PosedProp : public testing::Test {
protected:
    PosedProp() {
        camera_.aim_at({0, 3, 1}, {0, 0, 1});
        projector_.aim_at({0, 3, 1}, {0, 0, 1});
        tracker_.set_cameras({{camera_, Calibration::Known::space, true, true}});
    }

    /// Upright, and turned about the vertical.
    std::array<Vec3, 4> board(Vec3 centre, double yaw) const {
        const Vec3 right = Vec3{std::cos(yaw), std::sin(yaw), 0} * (size_m_.x / 2), up{0, 0, size_m_.y / 2};
        return {centre - right + up, centre + right + up, centre + right - up, centre - right - up};
    }

    Track see(int frame, const std::array<Vec3, 4>& points, double noise_px) {
        Quad corners;
        std::ranges::transform(points, corners.begin(), [&](Vec3 point) {
            const Vec2 pixel = camera_.project(point) + Vec2{normal_(random_), normal_(random_)} * noise_px;
            return framing_.to_sensor.inverse()({pixel.x / camera_.size.width, pixel.y / camera_.size.height});
        });
        return after(tracker_, seeing(frame, {{.corners = corners, .size_m = size_m_}}, framing_)).at(0);
    }

    /// The mean distance of the projector's rays for the placed corners from the true ones.
    double miss_mm(const Placement& placed, const std::array<Vec3, 4>& truth) const {
        double sum = 0;
        for (std::size_t i = 0; i < truth.size(); ++i) {
            const Vec2 at = framing_.to_sensor(placed.corners[i]);
            const Vec2 lit = transfer(camera_, projector_, {at.x * camera_.size.width, at.y * camera_.size.height},
                                      placed.surface.value());
            sum += projector_.ray(lit).cross(truth[i] - projector_.position).length();
        }
        return 250 * sum;
    }

    PinholeModel camera_{.size = {1280, 720},
                         .focal = {1200, 1200},
                         .centre = {650, 355},
                         .k1 = -0.25,
                         .k2 = 0.1,
                         .position = {-0.25, 0, 2}};
    PinholeModel projector_{
        .size = {1920, 1080}, .focal = {2000, 2000}, .centre = {960, 540}, .position = {0.25, 0, 2}};
    Framing framing_{{{}, {1.0 / 1280, 0}, {0, 1.0 / 720}}};
    Vec2 size_m_ = a3_m;
    Tracker tracker_;
    std::minstd_rand random_{3};
    std::normal_distribution<double> normal_;
};

TEST_F(PosedProp, LightLandsOnABoardThatIsCarriedAndTurnedHoweverTheImageIsFramed) {
    const Framing mirrored_and_cropped{{{0.02, 0.01}, {0, 1.0 / 720}, {1.0 / 1280, 0}}};
    const auto centre = [](double t) { return Vec3{0.8 * std::sin(t), 3 + 0.7 * std::sin(1.3 * t), 1}; };
    const auto truth = [&](TimePoint time) {
        const double t = to_seconds(time - start);
        return board(centre(t), 0.8 * std::sin(2.5 * t));
    };
    int frame = 0;
    for (const Framing& framing : {Framing(framing_), mirrored_and_cropped}) {
        framing_ = framing;
        double predicted_mm = 0, unpredicted_mm = 0, position_mm = 0;
        for (int count = 0; count < 330; ++count, ++frame) {
            const Track track = see(frame, truth(at_frame(frame)), 0.1);
            EXPECT_EQ(track.id, 1U);
            if (count < 30) continue;
            const TimePoint photon = at_frame(frame) + latency;
            predicted_mm += miss_mm(place(track, photon), truth(photon)) / 300;
            unpredicted_mm += miss_mm(place(track, photon, {.on = false}), truth(photon)) / 300;
            position_mm += 1000 * (track.position - centre(frame / 60.0)).length() / 300;
        }
        RecordProperty("predicted_mm", std::to_string(predicted_mm));
        EXPECT_LT(predicted_mm, 2.5);
        EXPECT_GT(unpredicted_mm, 20);
        EXPECT_LT(position_mm, 6);
    }
}

TEST_F(PosedProp, ASmallTagThatLooksTheSameEitherWayDoesNotFlip) {
    size_m_ = {0.1, 0.1};
    int flips = 0;
    bool leaned_right = false;
    for (int frame = 0; frame < 1200; ++frame) {
        const Track track = see(frame, board({0.3 * std::sin(frame / 60.0), 3, 1.6}, 0.6), 0.25);
        const bool leans_right = track.surface.value().normal.x > 0;
        flips += frame > 90 && leans_right != leaned_right ? 1 : 0;
        leaned_right = leans_right;
    }
    EXPECT_EQ(flips, 0);
    EXPECT_TRUE(leaned_right);
}

TEST_F(PosedProp, AStartOnTheWrongSolutionIsPutRight) {
    size_m_ = {0.2, 0.2};
    const Vec3 ahead{-0.25, 5, 1};
    EXPECT_LT(see(0, board(ahead, -0.6), 0).surface.value().normal.x, -0.5);
    for (int frame = 1; frame < 10; ++frame) see(frame, board(ahead, 0.6), 0.05);
    EXPECT_GT(see(10, board(ahead, 0.6), 0.05).surface.value().normal.x, 0.5);
}

TEST_F(PosedProp, LightOnABoardAtRestShimmersLessThanItsCornersDo) {
    const std::array<Vec3, 4> truth = board({0, 3, 1}, 0.4);
    constexpr double noise_px = 0.3, mm_per_px = 2.6;
    double mean_mm = 0;
    for (int frame = 0; frame < 360; ++frame) {
        const Track track = see(frame, truth, noise_px);
        if (frame >= 60) mean_mm += miss_mm(place(track, at_frame(frame) + latency), truth) / 300;
    }
    RecordProperty("mean_mm", std::to_string(mean_mm));
    EXPECT_LT(mean_mm, noise_px * mm_per_px * std::sqrt(pi / 2));
}

TEST_F(PosedProp, ABoardThatIsLostAsItTurnsAwayDoesNotFold) {
    Track track;
    for (int frame = 0; frame < 16; ++frame) track = see(frame, board({-0.25, 3, 1.5}, 0.09 * frame), 0);
    const Quad late = place(track, track.seen + 400ms).corners;
    EXPECT_LT(late[0].x, late[1].x);
}

TEST_F(PosedProp, WithoutItsSizeItHasNoSurfaceOfItsOwn) {
    const std::array<Vec3, 4> truth = board({0, 3, 1}, 0.4);
    EXPECT_TRUE(see(0, truth, 0).surface);
    size_m_ = {};
    EXPECT_FALSE(place(see(1, truth, 0), at_frame(2)).surface);
}

}  // namespace
}  // namespace followspot::test
