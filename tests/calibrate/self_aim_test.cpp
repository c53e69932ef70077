#include "calibrate/self_aim.h"

#include <gtest/gtest.h>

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

/// A pool of light on a card that is tracked perfectly. Only the frames that self-aim looks at are exposed.
SelfAimStatus run(const StageOptions& options, Duration trim, Duration length, double refresh_hz = 120) {
    constexpr Size size{160, 120};
    constexpr double radius = 34, feather = 8;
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
            projections->add(std::move(picture));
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
