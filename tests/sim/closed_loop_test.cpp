#include "sim/closed_loop.h"

#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "detect/card_corners.h"
#include "detect/model_settings.h"
#include "engine/observer_table.h"

namespace followspot::test {
namespace {

const Settings on_cpu{.backend = "cpu"};

StageOptions stage_of(const std::string& scene) {
    return {make_scene(scene)};
}

double mean_slip_mm(const Settings& settings, const StageOptions& stage, Duration length) {
    ClosedLoop loop(settings, stage);
    while (loop.elapsed() < 1s) loop.step();
    double sum = 0;
    int frames = 0;
    for (; loop.elapsed() < 1s + length; ++frames)
        sum += 1000 * loop.slip(loop.step()).value_or(Vec3{1, 0, 0}).length();
    return sum / frames;
}

TEST(ClosedLoop, LightStaysOnASwayedCardOnlyWithPrediction) {
    Settings settings = on_cpu;
    EXPECT_LE(mean_slip_mm(settings, stage_of("sway"), 2s), 5);
    settings.predict = false;
    EXPECT_GT(mean_slip_mm(settings, stage_of("sway"), 1s), 25);
}

TEST(ClosedLoop, AWrongDelayShowsAsSlipOnAStageWithAWebcamsHabits) {
    Settings settings = on_cpu;
    settings.scene = "sway";
    const double right_mm = mean_slip_mm(settings, stage_options(settings), 1s);
    EXPECT_LE(right_mm, 3);
    settings.outputs[0].trim_ms = -12;
    EXPECT_GT(mean_slip_mm(settings, stage_options(settings), 500ms), 1.5 * right_mm);
}

TEST(ClosedLoop, TurningMirroringAndCroppingTheImageKeepTheCalibration) {
    Settings settings = on_cpu;
    settings.cameras[0].rotate = "90";
    settings.cameras[0].mirror = true;
    settings.cameras[0].crop = "0.05,0.15,0.97,0.9";
    settings.cameras[0].ignore = "0,0,0.2,0.2";
    EXPECT_LE(mean_slip_mm(settings, stage_of("sway"), 1s), 6);
    settings.cameras[0].ignore = "0,0,0.5,1;0.5,0,1,1";
    ClosedLoop blind(settings, stage_of("sway"));
    while (blind.elapsed() < 500ms) blind.step();
    EXPECT_EQ(blind.tracks_seen(), 0U);
}

TEST(ClosedLoop, LightOnARestingCardDoesNotShimmer) {
    constexpr double camera_px_m = 0.002;
    ClosedLoop loop(on_cpu, stage_of("rest"));
    while (loop.elapsed() < 3500ms) loop.step();
    Vec3 sum;
    double squares = 0;
    for (int frame = 0; frame < 120; ++frame) {
        const Vec3 slip = loop.slip(loop.step()).value();
        sum = sum + slip * (1.0 / 120);
        squares += slip.dot(slip) / 120;
    }
    const double rms_px = std::sqrt(squares - sum.dot(sum)) / camera_px_m;
    RecordProperty("rms_px", text(rms_px));
    EXPECT_LT(rms_px, 0.5);
}

TEST(ClosedLoop, BlobsFollowABallUnderAnInfraredCamera) {
    const Settings settings{.model = "blobs", .blob_level = 0.6, .scene = "thrown", .sim_infrared = true};
    EXPECT_LT(mean_slip_mm(settings, stage_options(settings), 1s), 12);
}

/// A sharp, shaded picture of a ball on each track.
Frame ball_pictures(const Calibration& calibration, const WorldState& world, TimePoint photon) {
    const Venue venue = make_venue(calibration);
    constexpr Size size = Projection::size;
    std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height * 3);
    for (const Track& track : world.tracks) {
        const auto [box, opacity, corners, surface] = place(track, photon);
        const Vec2 centre = Sightline{venue, 0, world.framings[0]}.to_output(box.centre());
        const double radius = 0.4 * box.width();
        for (int i = 0; i < size.width * size.height; ++i) {
            const int row = i / size.width;
            const double depth =
                1 - (std::pow(i % size.width - centre.x * size.width, 2) + std::pow(row - centre.y * size.height, 2)) /
                        (radius * radius);
            if (depth > 0)
                std::fill_n(pixels.begin() + 3L * i, 3,
                            static_cast<std::uint8_t>(255 * opacity * (0.7 + 0.3 * std::sqrt(depth))));
        }
    }
    return make_frame(size, 3, std::move(pixels));
}

enum class Content { none, pool, ball_picture };

/// Three balls and a card vanish after two seconds. Returns the share of them that was found until then.
double recall_and_expect_no_ghost(Content content) {
    StageOptions stage = stage_of("demo");
    stage.scene.props_at = [demo = stage.scene.props_at](double seconds) {
        return seconds < 2 ? demo(seconds) : std::vector<StageObject>();
    };
    ClosedLoop loop(on_cpu, stage);
    if (content == Content::none) loop.content = [](const WorldState&, TimePoint) { return Frame(); };
    if (content == Content::ball_picture)
        loop.content = [&](const WorldState& world, TimePoint photon) {
            return ball_pictures(loop.stage().calibration(), world, photon);
        };
    while (loop.elapsed() < 500ms) loop.step();
    int found = 0, total = 0;
    while (loop.elapsed() < 2s) {
        loop.step();
        const WorldState& world = loop.world();
        for (const StageObject& prop : loop.stage().props_at(world.exposure)) {
            const Vec2 truth = loop.stage().calibration().camera.project(prop.centre);
            found += std::ranges::any_of(world.tracks,
                                         [&](const Track& track) {
                                             return !track.missed && (track.measured.centre() - truth).length() < 15;
                                         })
                         ? 1
                         : 0;
            ++total;
        }
    }
    while (loop.elapsed() < 3s) loop.step();

    EXPECT_TRUE(loop.world().tracks.empty());
    return 1.0 * found / total;
}

TEST(ClosedLoop, ProjectedContentNeitherHidesObjectsNorOutlivesThem) {
    const double without = recall_and_expect_no_ghost(Content::none), pool = recall_and_expect_no_ghost(Content::pool),
                 picture = recall_and_expect_no_ghost(Content::ball_picture);
    RecordProperty("recall", text(without, " ", pool, " ", picture));
    EXPECT_GT(without, 0.9);
    EXPECT_GT(std::min(pool, picture), without - 0.05);
}

TEST(ClosedLoop, TheFloorObserverHoldsWalkersUnderLightAndOneWhoStandsForFiveMinutes) {
    const auto run = [](double camera_hz, Duration length) {
        StageOptions stage = stage_of("walkers");
        stage.camera_hz = camera_hz;
        // At the slow rate the scene stops, with one figure left.
        if (camera_hz < 10)
            stage.scene.props_at = [walkers = stage.scene.props_at](double seconds) {
                return seconds < 3 ? std::vector<StageObject>() : std::vector{walkers(6)[0]};
            };
        ClosedLoop loop({.model = "floor", .outputs = {{.rate_hz = 2 * camera_hz}}}, stage);
        while (loop.elapsed() < 7s) loop.step();
        const std::uint32_t identities = loop.tracks_seen();
        while (loop.elapsed() < 7s + length) loop.step();
        const WorldState& world = loop.world();
        const std::vector<StageObject> figures = loop.stage().props_at(world.exposure);
        ASSERT_EQ(world.tracks.size(), figures.size());
        EXPECT_EQ(loop.tracks_seen(), identities);
        for (const StageObject& figure : figures) {
            const Vec2 truth = loop.stage().calibration().camera.project(figure.centre);
            EXPECT_TRUE(std::ranges::any_of(
                world.tracks, [&](const Track& track) { return (track.measured.centre() - truth).length() < 20; }));
        }
    };
    run(30, 5s);
    run(2, 5min);
}

TEST(FloorObserver, FollowsDaylight) {
    const Stage stage(stage_of("walkers"), nullptr, {});
    const std::unique_ptr<Observer> observer = observer_type("floor").make({"floor"});
    NewestFrame frames;
    GpuTurns turns;
    WorkRecords records(1);
    std::size_t found = 0;
    const ObserverLinks links{frames, turns, records, [&](const Observation& seen) { found = seen.detections.size(); }};
    for (const double ambient : {0.3, 0.5, 0.9, 0.2}) {
        const Frame frame = SimCamera(stage.calibration().camera, stage.calibration().projector, {.ambient = ambient})
                                .shoot(stage.props_at(TimePoint() + (ambient == 0.3 ? 0s : 8s)), {});
        frames.put(apply_view({}, frame));
        observer->step(links, {});
        EXPECT_EQ(found, ambient == 0.3 ? 0U : 2U) << ambient;
    }
}

/// Props that do not touch, at random places, heights and angles.
std::vector<StageObject> random_props(std::minstd_rand& random) {
    const auto within = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    const double turn = within(0, 2 * std::numbers::pi), tilt = within(-0.6, 0.6), scale = within(0.6, 1.1),
                 side = random() % 2 == 0 ? 1 : -1;
    const Vec3 across{std::cos(turn), std::sin(turn), 0},
        along{-across.y * std::cos(tilt), across.x * std::cos(tilt), std::sin(tilt)};
    std::vector<StageObject> props{{StageObject::Kind::card,
                                    {side * within(0.15, 0.35), within(-0.2, 0.2), within(0.15, 0.4)},
                                    Vec3{1, 1, 1} * within(0.6, 0.9),
                                    0,
                                    across * (0.15 * scale),
                                    along * (0.1 * scale)}};
    for (const double y : {-0.28, 0.0, 0.28}) {
        props.push_back({StageObject::Kind::ball,
                         {-side * within(0.15, 0.45), y + within(-0.06, 0.06), within(0.05, 0.5)},
                         {within(0.3, 0.9), within(0.3, 0.9), within(0.3, 0.9)},
                         within(0.025, 0.06)});
    }
    return props;
}

/// The area under the curve of precision over recall, from each detection's score and whether it was right.
double average_precision(std::vector<std::pair<float, bool>> outcomes, int objects) {
    std::ranges::sort(outcomes, std::greater());
    double area = 0, right = 0, listed = 0;
    for (const auto& [score, is_right] : outcomes) {
        ++listed;
        if (is_right) area += ++right / listed / objects;
    }
    return area;
}

TEST(BuiltInModel, FindsPropsAndCornersInUnseenLitScenesInColourAndMono) {
    constexpr int scenes = 80;
    const Calibration rig = Stage(stage_of("demo"), nullptr, {}).calibration();
    const Detectors detectors = load_detectors({.settings = on_cpu});
    std::array cameras{SimCamera(rig.camera, rig.projector, {}),
                       SimCamera(rig.camera, rig.projector, {.ambient = 0.15, .gain = 1.3, .noise = 4, .mono = true})};
    std::minstd_rand random;
    std::array<std::vector<std::pair<float, bool>>, 2> outcomes;
    double corner_px = 0, corners = 0;
    for (int scene = 0; scene < scenes; ++scene) {
        const std::vector<StageObject> props = random_props(random);
        std::vector<Quad> truths;
        for (const StageObject& prop : props) {
            const StageObject outline =
                prop.kind == StageObject::Kind::card
                    ? prop
                    : StageObject{
                          .centre = prop.centre, .across = {prop.radius_m, 0, 0}, .along = {0, prop.radius_m, 0}};
            std::ranges::transform(outline.corners(), truths.emplace_back().begin(),
                                   [&](Vec3 corner) { return rig.camera.project(corner); });
        }
        const auto world = std::make_unique<WorldState>();
        world->framings[0].to_sensor = {{}, {1.0 / rig.camera.size.width, 0}, {0, 1.0 / rig.camera.size.height}};
        for (const Quad& truth : truths) {
            Track& track = world->tracks.emplace_back() = {
                .size = bounds_of(truth).size() * (scene % 3 == 0 ? 1.0 : 1.8), .fade_out = TimePoint() + 1h};
            track.path.points.fill(bounds_of(truth).centre() + Vec2{5, -3});
        }
        const Frame frame = cameras[scene % 2].shoot(props, ball_pictures(rig, *world, TimePoint() + 1s));

        const DetectionBlock& found = detect(*detectors.cpu, frame, {.threshold = 0.05F});
        std::vector<bool> claimed(props.size());
        for (std::size_t i = 0; i < found.count; ++i) {
            const Detection& detection = found.items[i];
            const auto match =
                std::ranges::find_if(truths,
                                     [&](const Quad& truth) { return iou(bounds_of(truth), detection.box) >= 0.5; }) -
                truths.begin();
            const bool right =
                match < std::ssize(truths) && !claimed[match] && detection.class_id == (match == 0 ? 1 : 0);
            outcomes.at(detection.class_id).emplace_back(detection.score, right);
            if (right) claimed[match] = true;
            if (!right || match != 0) continue;
            const std::optional<Quad> refined =
                outline_of(observation_of(found, frame, make_class_names(detectors.model->names)), i);
            for (int k = 0; k < 4; ++k, ++corners) {
                const Vec2 corner = refined ? (*refined)[k] : Vec2{found.keypoints[i][k].x, found.keypoints[i][k].y};
                corner_px +=
                    (std::ranges::min(truths[0], {}, [&](Vec2 truth) { return (truth - corner).length(); }) - corner)
                        .length();
            }
        }
    }
    const double mean_precision =
        (average_precision(outcomes[0], 3 * scenes) + average_precision(outcomes[1], scenes)) / 2;
    RecordProperty("map_and_corner_px", text(mean_precision, " ", corner_px / corners));
    EXPECT_GE(mean_precision, 0.9);
    EXPECT_LE(corner_px / corners, 1);
}

}  // namespace
}  // namespace followspot::test
