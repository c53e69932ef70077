// What tracking and the floor observer have learned, across changes of the settings and the view.

#include <gtest/gtest.h>

#include "engine/observer_table.h"
#include "engine/setup.h"
#include "sim/stage.h"
#include "sim/venue_scene.h"

namespace followspot::test {
namespace {

constexpr Size size{160, 120};

/// A floor that is brighter to the right, and a patch on it that is this many times as bright.
Frame floor_with(Box patch = {}, double brighter = 1) {
    std::vector<std::uint8_t> pixels;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x)
            pixels.push_back(
                static_cast<std::uint8_t>((40 + x / 2.0) * (patch.contains({x + 0.5, y + 0.5}) ? brighter : 1)));
    }
    return make_frame(size, 1, std::move(pixels));
}

class Learning : public testing::Test {
protected:
    void configure() { tracking.configure(engine_options(settings, {calibration}).tracking); }

    SharedWorld see(Frame frame, const std::vector<Box>& boxes) {
        frame.exposure = now += 20ms;
        Observation observation{apply_view(engine_options(settings, Calibrations(1)).views[0], frame), names};
        observation.frame.number = ++number;
        observation.may_be_own_light = true;
        for (const Box& box : boxes) observation.detections.push_back({box, 0.9F});
        tracking.take(std::move(observation), now);
        return tracking.world(now);
    }

    static PinholeModel lens_at(Vec3 position, Vec3 target, Vec3 up) {
        PinholeModel lens{.size = size, .focal = {150, 150}, .centre = {80, 60}, .position = position};
        lens.aim_at(target, up);
        return lens;
    }

    Settings settings{.cameras = {{.source = "camera"}}};
    std::optional<Calibration> calibration;
    std::shared_ptr<ProjectionHistory> projections = std::make_shared<ProjectionHistory>();
    Tracking tracking{projections};
    ClassNames names = make_class_names({"ball"});
    TimePoint now = TimePoint() + 1h;
    std::uint64_t number = 0;
};

TEST_F(Learning, OurOwnLightIsStillKnownForAGhostAfterAChangeOfSettings) {
    const PinholeModel above = lens_at({0, 0, 3}, {}, {0, 1, 0});
    calibration = Calibration{above, above};
    configure();
    for (int frame = 0; frame < 20; ++frame) see(floor_with(), {});
    settings.threshold = 0.3;
    settings.hold_s = 1;
    configure();

    const Box spot{40, 40, 80, 80};
    std::vector<std::uint8_t> beam;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) beam.insert(beam.end(), 4, spot.contains({x + 0.5, y + 0.5}) ? 255 : 0);
    }
    Frame shown = make_frame(size, 4, beam);
    shown.exposure = now + 1ms;
    projections->add(shown);
    for (int frame = 0; frame < 20; ++frame) EXPECT_TRUE(see(floor_with(spot, 2), {spot})->tracks.empty()) << frame;

    settings.drop_ghosts = false;
    configure();
    for (int frame = 0; frame < 20; ++frame) see(floor_with(spot, 2), {spot});
    EXPECT_EQ(tracking.tracks_seen(), 1);
}

/// How many tracks the second camera makes of a spot that the second projector throws on the bare floor.
std::size_t ghosts_in_venue(const std::function<void(Settings&)>& change) {
    const std::array projectors{venue_projector(0, 2), venue_projector(1, 2)};
    const std::array cameras{venue_camera(0, 2).resized(size), venue_camera(1, 2).resized(size)};
    Settings settings{
        .cameras = {{.source = "left"}, {.source = "right"}},
        .outputs = {{.calibration = "left", .brightness = 3000}, {.calibration = "right", .brightness = 3000}}};
    change(settings);
    const auto projections = std::make_shared<ProjectionHistory>();
    Tracking tracking(projections);
    tracking.configure(engine_options(settings,
                                      {Calibration{cameras[0], projectors[0]}, Calibration{cameras[0], projectors[1]}},
                                      {std::nullopt, Calibration{cameras[1], projectors[0]}})
                           .tracking);
    Stage stage({.scene = {[](double) { return std::vector<StageObject>(); }},
                 .lenses = Calibration{cameras[1], projectors[0]},
                 .projectors = {projectors[0], projectors[1]}},
                projections, {});
    const Vec3 spot{3, 0, 0};
    const ClassNames names = make_class_names({"ball"});
    TimePoint now = TimePoint() + 1h;
    const auto watch = [&](const std::vector<Detection>& detections) {
        for (int frame = 0; frame < 20; ++frame) {
            Observation observation{apply_view({}, stage.camera_frame(now += 20ms)), names, detections};
            observation.camera = 1;
            observation.observer = observer_number(1, 0);
            observation.may_be_own_light = true;
            tracking.take(std::move(observation), now);
        }
    };
    watch({});
    const Box lit = box_around(projectors[1].resized(size).project(spot), {30, 30});
    std::vector<std::uint8_t> beam;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) beam.insert(beam.end(), 4, lit.contains({x + 0.5, y + 0.5}) ? 255 : 0);
    }
    Frame shown = make_frame(size, 4, beam);
    shown.exposure = now + 1ms;
    projections->add(shown, {}, 1);
    watch({{box_around(cameras[1].project(spot), {18, 14}), 0.9F}});
    return tracking.world(now)->tracks.size();
}

TEST(Ghosts, AFurtherCameraKnowsTheLightOfAFurtherProjectorWhetherThatIsBlendedOrStacked) {
    EXPECT_EQ(ghosts_in_venue([](Settings&) {}), 0);
    EXPECT_EQ(ghosts_in_venue([](Settings& settings) { settings.outputs[1].blend = false; }), 0);
    EXPECT_EQ(ghosts_in_venue([](Settings& settings) { settings.drop_ghosts = false; }), 1);
}

TEST_F(Learning, APropHasItsClassNumberBeforeASlowModelReportsAndIsFollowedWhateverIsListed) {
    const ClassNames props = make_class_names({"book"});
    tracking.configure(
        {.followed = {"person"}, .observers = {2}, .class_names = {make_class_names({"person", "ball"}), props}});
    Observation observation{floor_with(), props, {{{20, 20, 60, 60}, 0.9F}}};
    observation.frame.exposure = now;
    observation.observer = 1;
    observation.props.emplace_back();
    tracking.take(observation, now);
    const SharedWorld world = tracking.world(now);
    ASSERT_EQ(world->tracks.size(), 1);
    EXPECT_EQ(world->tracks[0].class_id, 2);
    EXPECT_EQ(world->class_name(world->tracks[0]), "book");
}

TEST_F(Learning, AJumpKeepsItsDepthThroughAChangeOfSettings) {
    const PinholeModel front = lens_at({0, 0, 3}, {0, 6, 1}, {0, 0, 1});
    calibration = Calibration{front, front};
    settings.depth = "feet";
    settings.drop_ghosts = false;
    configure();
    const auto figure = [&](double lift_m) {
        const Vec2 head = front.project({-0.3, 6, 1.8 + lift_m}), feet = front.project({0.3, 6, lift_m});
        return box_around((head + feet) * 0.5, feet - head);
    };
    for (int frame = 0; frame < 30; ++frame) see(floor_with(), {figure(0)});
    for (const double lift_m : {0.1, 0.2, 0.3}) see(floor_with(), {figure(lift_m)});
    settings.hold_s = 1;
    configure();
    const SharedWorld world = see(floor_with(), {figure(0.4)});
    ASSERT_EQ(world->tracks.size(), 1);
    // Taken for feet on the floor, these would be 0.9 m further away.
    EXPECT_NEAR(world->tracks[0].position.y, 6.1, 0.1);
    EXPECT_NEAR(world->tracks[0].position.z, 1.3, 0.25);
}

TEST_F(Learning, MirroringSendsNoTrackAcrossTheImageAndEndsALock) {
    configure();
    SharedWorld world;
    for (int frame = 0; frame < 20; ++frame) world = see(floor_with(), {{50, 40, 70, 80}, {90, 40, 110, 80}});
    tracking.lock_to(world->tracks[0].id);
    see(floor_with(), {{50, 40, 70, 80}, {90, 40, 110, 80}});
    settings.cameras[0].mirror = true;
    configure();
    for (int frame = 0; frame < 20; ++frame) {
        world = see(floor_with(), {{90, 40, 110, 80}, {50, 40, 70, 80}});
        for (const Track& track : world->tracks) EXPECT_GT(track.id, 2) << "the other object has taken its identity";
    }
    EXPECT_EQ(world->tracks.size(), 2);
}

TEST(FloorObserver, TurnsWhatItHasLearnedWithTheImageAndForgetsItWithTheSource) {
    const std::unique_ptr<Observer> observer = observer_type("floor").make({"floor"});
    NewestFrame frames;
    GpuTurns turns;
    WorkRecords records(1);
    std::vector<Detection> found;
    const ObserverLinks links{frames, turns, records, [&](const Observation& seen) { found = seen.detections; }};
    const auto count = [&](Frame frame, const View& view, std::uint32_t source = 1) {
        frame.source = source;
        frames.put(apply_view(view, frame));
        observer->step(links, {});
        return found.size();
    };
    const Frame occupied = floor_with({20, 20, 50, 50}, 2);
    EXPECT_EQ(count(floor_with(), {}), 0);
    for (int variant = 0; variant < 8; ++variant) {
        const View view{variant / 2, variant % 2 == 1};
        ASSERT_EQ(count(occupied, view), 1) << variant;
        EXPECT_LT((frames.get().framing.to_sensor(found[0].box.centre()) - Vec2{35.0 / 160, 35.0 / 120}).length(),
                  0.02);
    }
    EXPECT_EQ(count(occupied, {}, 2), 0);
}

}  // namespace
}  // namespace followspot::test
