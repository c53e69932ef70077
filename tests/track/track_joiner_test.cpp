// Cameras that are out of step and see only a part of the floor, with boxes that shake, go missing and are cut off.

#include "track/track_joiner.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "track/tracker.h"

namespace followspot::test {
namespace {

struct Body {
    Vec3 centre, half;
    int class_id = 0;
    std::vector<Vec3> joints;
};

Body walker_at(double x, double y) {
    return {{x, y, 0.88}, {0.13, 0.13, 0.88}};
}

class Joining : public testing::Test {
protected:
    static constexpr Size size{960, 540};

    Joining() {
        Venue made{.projectors = {{}}, .surfaces = {Surface()}};
        for (const Vec2 x : {Vec2{-4.5, -3}, {0.3, 0}, {4.5, 3}}) {
            PinholeModel lens{
                .size = size, .focal = {900, 900}, .centre = {480, 270}, .k1 = -0.1, .position = {x.x, -5, 4}};
            lens.aim_at({x.y, 0, 0.8}, {0, 0, 1});
            made.cameras.push_back({lens, Calibration::Known::space, true, true});
        }
        venue = std::make_shared<const Venue>(std::move(made));
    }

    Observation observe(std::size_t camera, const std::vector<Body>& bodies) {
        const PinholeModel& lens = venue->cameras[camera].lens;
        Observation observation{{.size = size}, names};
        observation.frame.exposure = now;
        observation.frame.framing.to_sensor = {{}, {1.0 / size.width, 0}, {0, 1.0 / size.height}};
        observation.camera = camera;
        observation.observer = observer_number(camera, 0);
        for (const Body& body : bodies) {
            Box box{1e6, 1e6, -1e6, -1e6};
            for (int corner = 0; corner < 8; ++corner) {
                const auto side = [&](int bit) { return (corner & bit) != 0 ? 1 : -1; };
                const Vec2 pixel = lens.project(
                    body.centre + Vec3{side(1) * body.half.x, side(2) * body.half.y, side(4) * body.half.z});
                const auto x = static_cast<float>(pixel.x), y = static_cast<float>(pixel.y);
                box = {std::min(box.x0, x), std::min(box.y0, y), std::max(box.x1, x), std::max(box.y1, y)};
            }
            std::normal_distribution<float> shake(0, 0.01F * box.height());
            const auto inside = [&](float side, int length) {
                return std::clamp(side + shake(random), 0.0F, static_cast<float>(length));
            };
            const Box seen{inside(box.x0, size.width), inside(box.y0, size.height), inside(box.x1, size.width),
                           inside(box.y1, size.height)};
            if (seen.area() < box.area() / 2 || std::bernoulli_distribution(0.1)(random)) continue;
            observation.detections.push_back({seen, 0.9F, body.class_id});
            observation.keypoint_count = body.joints.size();
            for (const Vec3 joint : body.joints)
                observation.keypoints.push_back(
                    {static_cast<float>(lens.project(joint).x), static_cast<float>(lens.project(joint).y), 0.9F});
        }
        return observation;
    }

    /// The cameras take turns, each at 30 frames a second. `check` gets each world after the first second.
    void run(double seconds, const std::function<std::vector<Body>(double)>& bodies_at,
             const std::function<void(const WorldState&, const std::vector<Body>&)>& check) {
        for (const TimePoint end = now + from_seconds(seconds); now < end; now += 11ms) {
            const std::size_t camera = turn++ % frames.size();
            if (camera == unplugged) continue;
            const std::vector<Body> bodies = bodies_at(to_seconds(now - start));
            const Observation observation = observe(camera, bodies);
            frames[camera] = observation.frame;
            tracker.update(observation, now + 30ms);
            WorldState world{now, venue, {}, names, {}, tracker.tracks(now + 30ms)};
            for (const Frame& frame : frames) world.framings.push_back(frame.framing);
            for (Track& track : world.tracks) track.position = world.sightline(track).to_venue(track.path.points[0]);
            joiner.apply(world, frames);
            if (now > start + 1s) check(world, bodies);
        }
    }

    static constexpr TimePoint start = TimePoint() + 1h;
    TimePoint now = start;
    std::size_t turn = 0;
    std::optional<std::size_t> unplugged;
    std::shared_ptr<const Venue> venue;
    ClassNames names = make_class_names({"person", "ball"});
    std::vector<Frame> frames{3};
    std::mt19937 random{1};
    Tracker tracker;
    TrackJoiner joiner;
};

TEST_F(Joining, AWalkerCrossesTwentyTimesAsOneAlsoWhileACameraIsUnplugged) {
    constexpr double crossing_s = 9;
    std::set<std::size_t> leads;
    std::vector<double> errors;
    int dim = 0;
    for (const std::optional<std::size_t> camera : {std::optional<std::size_t>(), {1}, {}, {1}}) {
        unplugged = camera;
        run(
            5 * crossing_s,
            [](double t) { return std::vector{walker_at(-5 * std::cos(t * M_PI / crossing_s), 0.3 * std::sin(t))}; },
            [&](const WorldState& world, const std::vector<Body>& bodies) {
                ASSERT_EQ(world.tracks.size(), 1) << to_seconds(now - start);
                leads.insert(world.tracks[0].camera);
                errors.push_back((world.tracks[0].position - bodies[0].centre).length());
                dim += place(world.tracks[0], now + 30ms).opacity < 1 ? 1 : 0;
            });
    }
    EXPECT_EQ(joiner.tracks_seen(), 1);
    EXPECT_EQ(leads.size(), 3);
    EXPECT_EQ(dim, 0);
    std::ranges::sort(errors);
    RecordProperty("median_error_mm", static_cast<int>(1000 * errors[errors.size() / 2]));
    EXPECT_LT(errors[errors.size() / 2], 0.1);
}

TEST_F(Joining, TwoWhoPassEachOtherKeepTheirIdentities) {
    std::array<std::set<std::uint32_t>, 2> ids;
    run(
        60,
        [](double t) {
            return std::vector{walker_at(-4 * std::cos(0.3 * t), -0.4), walker_at(4 * std::cos(0.3 * t), 0.5)};
        },
        [&](const WorldState& world, const std::vector<Body>& bodies) {
            for (const Track& track : world.tracks) {
                const auto apart = [&](int body) { return (track.position - bodies[body].centre).length(); };
                ids[apart(0) < apart(1) ? 0 : 1].insert(track.id);
            }
        });
    EXPECT_THAT(ids, testing::Each(testing::SizeIs(1)));
    EXPECT_EQ(joiner.tracks_seen(), 2);
}

TEST_F(Joining, BallsGetTheirHeightsWhereTwoCamerasSeeThem) {
    const auto ball = [](Vec3 centre) { return Body{centre, {0.1, 0.1, 0.1}, 1}; };
    std::vector<double> errors;
    run(
        10,
        [&](double t) {
            return std::vector{ball({-1.5 + 0.5 * std::sin(t), 0, 1 + 0.6 * std::sin(2 * t)}),
                               ball({1.5, 0.5 * std::sin(t), 0.4})};
        },
        [&](const WorldState& world, const std::vector<Body>& bodies) {
            ASSERT_EQ(world.tracks.size(), 2);
            for (const Track& track : world.tracks)
                errors.push_back((track.position - bodies[track.position.x < 0 ? 0 : 1].centre).length());
        });
    std::ranges::sort(errors);
    EXPECT_LT(errors[errors.size() * 9 / 10], 0.04);
    EXPECT_EQ(joiner.tracks_seen(), 2);
}

TEST_F(Joining, AHandThatReachesTowardTheCamerasIsTriangulated) {
    Body dancer = walker_at(-1.5, 0);
    for (int joint = 0; joint < 17; ++joint) dancer.joints.push_back({-1.5, joint == 9 ? -0.6 : 0, 1.7 - 0.1 * joint});
    Vec3 hand;
    run(
        3, [&](double) { return std::vector{dancer}; },
        [&](const WorldState& world, const std::vector<Body>&) {
            const Track& track = world.tracks.at(0);
            Sightline sightline = world.sightline(track);
            sightline.surface.offset_m += track.pose.at(9).depth_m;
            hand = sightline.to_venue(track.pose[9].path.points[0]);
        });
    EXPECT_LT((hand - dancer.joints[9]).length(), 0.03);
}

}  // namespace
}  // namespace followspot::test
