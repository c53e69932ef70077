#include "calibrate/self_aim.h"

#include <gtest/gtest.h>

#include "sim/venue_scene.h"
#include "tests/calibrate/truth.h"

namespace followspot::test {
namespace {

using enum SelfAimStatus::State;

constexpr Duration true_delay = 20ms;

StageOptions webcam_stage(const std::string& scene = "sway") {
    StageOptions stage{.scene = make_scene(scene),
                       .exposure = {.time = 8ms, .readout = 12ms},
                       .display_delay = true_delay,
                       .lenses = rescale_calibration(true_lenses({}), {240, 180}, {1024, 768}),
                       .stamp_jitter = 300us};
    stage.lenses->readout = stage.exposure.readout;
    return stage;
}

constexpr Size size{160, 120};

Frame pool_at(Vec2 centre, double radius, TimePoint vblank) {
    constexpr double feather = 8;
    std::vector<std::uint8_t> pixels(3L * size.width * size.height);
    std::uint8_t* pixel = pixels.data();
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x, pixel += 3) {
            const double dx = x + 0.5 - centre.x, dy = y + 0.5 - centre.y, squared = dx * dx + dy * dy;
            if (squared > radius * radius) continue;
            const double depth = (radius - std::sqrt(squared)) / feather;
            pixel[0] = pixel[1] = static_cast<std::uint8_t>(depth < 1 ? 255 * depth : 255);
        }
    }
    Frame picture = make_frame(size, 3, std::move(pixels));
    picture.exposure = vblank;
    return picture;
}

/// A pool of light on a card that is tracked perfectly. Only the frames that self-aim looks at are exposed.
SelfAimStatus run(const StageOptions& options, Duration trim, Duration length, double refresh_hz = 120) {
    const Duration refresh = from_seconds(1 / refresh_hz);
    const Calibration& known = options.lenses.value();
    const auto projections = std::make_shared<ProjectionHistory>();
    Stage stage(options, projections, {});
    SelfAim aim(known, true_delay + trim, projections);
    TimePoint vblank;
    for (TimePoint exposure(options.camera_phase); exposure < TimePoint(length);
         exposure += 9 * stage.camera_period()) {
        for (; vblank < exposure + 20ms; vblank += refresh) {
            const AimCorrection correction = aim.status().correction;
            const Vec3 card = stage.props_at(vblank + true_delay + trim + correction.delay + refresh / 2).at(0).centre;
            const Vec2 centre = corrected(known, {}, correction).projector.resized(size).project(card);
            projections->add(pool_at(centre, 34, vblank));
        }
        const Frame frame = apply_view({}, stage.camera_frame(exposure));
        Quad corners;
        std::ranges::transform(stage.props_at(exposure).at(0).corners(), corners.begin(),
                               [&](Vec3 corner) { return known.camera.project(corner); });
        const auto [left, right] = std::ranges::minmax(corners, {}, &Vec2::x);
        const auto [top, bottom] = std::ranges::minmax(corners, {}, &Vec2::y);
        WorldState world{.venue = std::make_shared<const Venue>(make_venue(known)), .framings = {frame.framing}};
        world.tracks.push_back({.measured = box_around(Vec2{left.x + right.x, top.y + bottom.y} * 0.5,
                                                       {right.x - left.x, bottom.y - top.y})});
        aim.watch(frame, world);
    }
    std::cout << describe(aim.status()) << '\n';
    return aim.status();
}

/// Three cameras over two projectors, of which the second has been knocked and has a wrong delay. Each projector
/// sweeps a pool of light over its part of the bare floor and into the overlap.
std::array<SelfAimStatus, 2> run_venue(Vec2 knock_px, Duration trim, std::optional<std::size_t> infrared_camera) {
    constexpr Duration refresh = Duration(1s) / 120;
    const std::vector known{venue_projector(0, 2), venue_projector(1, 2)};
    std::vector<PinholeModel> truth = known;
    truth[1].centre = truth[1].centre + knock_px;
    const auto projections = std::make_shared<ProjectionHistory>();
    std::vector<Stage> stages;
    std::vector<std::optional<Calibration>> cameras;
    for (std::size_t camera = 0; camera < 3; ++camera) {
        StageOptions options = webcam_stage();
        options.scene.props_at = [](double) { return std::vector<StageObject>(); };
        options.lenses = {.camera = venue_camera(camera, 3).resized({240, 180}),
                          .projector = known[0],
                          .readout = options.exposure.readout};
        options.projectors = truth;
        options.infrared = camera == infrared_camera;
        cameras.push_back(options.lenses);
        stages.emplace_back(options, projections, TimePoint());
    }
    std::vector<std::optional<Calibration>> outputs{cameras[0], cameras[0]};
    outputs[1].value().projector = known[1];
    std::array aims{SelfAim(outputs[0].value(), true_delay, projections, 0, cameras),
                    SelfAim(outputs[1].value(), true_delay + trim, projections, 1, cameras)};
    const WorldState world{.venue = std::make_shared<const Venue>(make_venue(std::vector<View>(3), outputs, cameras))};
    TimePoint vblank;
    for (TimePoint exposure; exposure < TimePoint(20s); exposure += 151ms) {
        for (; vblank < exposure + 20ms; vblank += refresh) {
            const double seconds = to_seconds(vblank.time_since_epoch());
            for (const std::size_t output : {0, 1}) {
                const Vec3 pool{(output == 0 ? -2 : 2) + 1.6 * std::sin(2.1 * seconds), 0.9 * std::sin(3.3 * seconds),
                                0};
                projections->add(pool_at(known[output].resized(size).project(pool), 20, vblank), {}, output);
            }
        }
        for (std::size_t camera = 0; camera < stages.size(); ++camera) {
            const Frame frame = apply_view({}, stages[camera].camera_frame(exposure));
            for (SelfAim& aim : aims) aim.watch(frame, world, camera);
        }
    }
    for (const SelfAim& aim : aims) std::cout << describe(aim.status()) << '\n';
    return {aims[0].status(), aims[1].status()};
}

TEST(SelfAim, CorrectsOnlyTheProjectorOfAVenueThatIsOffFromTheCamerasThatSeeIt) {
    constexpr Vec2 knock_px{4, -3};
    for (const std::optional<std::size_t> infrared : {std::optional<std::size_t>(), std::optional<std::size_t>(1)}) {
        const auto [right, knocked] = run_venue(knock_px, 10ms, infrared);
        EXPECT_EQ(right.state, on_target);
        EXPECT_EQ(right.correction, AimCorrection());
        EXPECT_NEAR(to_ms(knocked.correction.delay), -10, 2);
        EXPECT_LT((knocked.correction.shift_px - knock_px).length(), 1);
    }
}

TEST(SelfAim, TellsAWrongDelayFromABumpAndCorrectsBoth) {
    for (const double sign : {1, -1}) {
        StageOptions stage = webcam_stage();
        stage.bump_px = Vec2{4, -3} * sign;
        // A dark room, and a camera whose gain wanders.
        if (sign < 0) stage.exposure = {.ambient = 0.04, .mono = true, .auto_gain = true, .time = 8ms, .readout = 12ms};
        const AimCorrection found = run(stage, from_ms(12 * sign), 20s).correction;
        EXPECT_NEAR(to_ms(found.delay), -12 * sign, 2);
        EXPECT_LT((found.shift_px + stage.bump_px).length(), 1);
    }
}

TEST(SelfAim, LeavesARigAloneThatIsRightThoughItsCameraKeepsStep) {
    for (const Duration phase : {1ms, 6ms, 12ms}) {
        StageOptions stage = webcam_stage();
        stage.exposure.time = 2ms;
        stage.camera_phase = phase;
        const SelfAimStatus status = run(stage, {}, 8s, 60);
        EXPECT_EQ(status.state, on_target);
        EXPECT_LT(abs(status.correction.delay), 1ms);
        EXPECT_LT(status.correction.shift_px.length(), 0.3);
    }
}

TEST(SelfAim, DoesNothingAndSaysSoUnderAnInfraredCamera) {
    StageOptions stage = webcam_stage();
    stage.infrared = true;
    stage.bump_px = {5, 0};
    const SelfAimStatus status = run(stage, 12ms, 5s);
    EXPECT_EQ(status.state, blind);
    EXPECT_EQ(status.correction, AimCorrection());
}

TEST(SelfAim, WaitsWhileNothingMoves) {
    StageOptions stage = webcam_stage();
    stage.scene.props_at = [moving = stage.scene.props_at](double) { return moving(0); };
    const SelfAimStatus status = run(stage, 12ms, 2s);
    EXPECT_EQ(status.state, waiting);
    EXPECT_EQ(status.correction, AimCorrection());
}

TEST(SelfAim, MovesSlowlyAndStopsAtItsLimit) {
    StageOptions stage = webcam_stage();
    stage.bump_px = {0, 20};
    EXPECT_LT(run(stage, {}, 4s, 60).correction.shift_px.length(), 2);
    const SelfAimStatus status = run(stage, {}, 36s, 60);
    EXPECT_EQ(status.state, at_limit);
    EXPECT_NEAR(status.correction.shift_px.length(), SelfAim::max_shift * 1024, 0.4);
}

}  // namespace
}  // namespace followspot::test
