// Looks in the closed loop.

#include "media/still.h"
#include "show/show_file.h"
#include "sim/closed_loop.h"
#include "tests/render/render_fixture.h"

namespace followspot::test {
namespace {

Frame run_until(ClosedLoop& loop, Duration time) {
    Frame picture = loop.step();
    while (loop.elapsed() < time) picture = loop.step();
    return picture;
}

/// Where the light falls on a point of the stage, in a picture.
Vec2 place_in(const Frame& picture, const PinholeModel& projector, Vec3 point) {
    const Vec2 pixel = projector.project(point);
    return {pixel.x * picture.size.width / projector.size.width, pixel.y * picture.size.height / projector.size.height};
}

/// Pale, so that the card stays lighter than the floor. Red falls off to the right, and green downward.
std::string write_ramps(const Scratch& scratch) {
    constexpr int side = 128;
    std::vector<std::uint8_t> pixels(3L * side * side, 255);
    for (int i = 0; i < side * side; ++i) {
        pixels[3L * i] = static_cast<std::uint8_t>(255 - i % side);
        pixels[3L * i + 1] = static_cast<std::uint8_t>(255 - i / side);
    }
    write_png(scratch.path("ramps.png"), make_frame({side, side}, 3, std::move(pixels)));
    return scratch.path("ramps.png");
}

/// The corners of the lit part of a picture: those of its pixels that lie furthest along each of the truth's diagonals.
Quad lit_corners(const Frame& picture, const Quad& truth) {
    Quad corners = {};
    std::array<double, 4> furthest{-1e9, -1e9, -1e9, -1e9};
    for (int y = 0; y < picture.size.height; ++y) {
        for (int x = 0; x < picture.size.width; ++x) {
            for (std::size_t i = 0; picture.row(y)[3 * x + 2] > 64 && i < 4; ++i) {
                const Vec2 outward = truth[i] - truth[(i + 2) % 4], point{x + 0.5, y + 0.5};
                const double reach = point.x * outward.x + point.y * outward.y;
                if (reach > furthest[i]) corners[i] = point;
                furthest[i] = std::max(furthest[i], reach);
            }
        }
    }
    return corners;
}

TEST(StagedLooks, PinnedContentKeepsToATiltedCardsCornersAndNeverFlipsInAWholeTurn) {
    const Scratch scratch;
    const Settings settings{
        .backend = "cpu", .scene = "tilt", .sim_camera_hz = 30, .outputs = {{.size = {1024, 768}, .rate_hz = 30}}};
    ClosedLoop loop(settings, stage_options(settings));
    loop.play({{{.layers = {{.shape = "quad", .feather = 0, .content = "image", .file = write_ramps(scratch)}}}}});
    run_until(loop, 500ms);
    double sum_px = 0, worst_px = 0, count = 0;
    while (loop.elapsed() < 12500ms) {
        const Frame picture = loop.step();
        Quad truth;
        std::ranges::transform(loop.stage().props_at(picture.exposure)[0].corners(), truth.begin(), [&](Vec3 corner) {
            return place_in(picture, loop.stage().calibration().projector, corner);
        });
        const Quad drawn = lit_corners(picture, truth);
        for (std::size_t i = 0; i < 4; ++i, ++count) {
            sum_px += (drawn[i] - truth[i]).length();
            worst_px = std::max(worst_px, (drawn[i] - truth[i]).length());
            const Rgb colour = colour_at(picture, truth[i] * 0.8 + truth[(i + 2) % 4] * 0.2);
            ASSERT_EQ(colour[0] > 192, i == 0 || i == 3) << to_seconds(loop.elapsed()) << " s, corner " << i;
            ASSERT_EQ(colour[1] > 192, i < 2) << to_seconds(loop.elapsed()) << " s, corner " << i;
        }
    }
    RecordProperty("mean_and_worst_px", text(sum_px / count, " ", worst_px));
    EXPECT_LE(sum_px / count, 4);
}

TEST(StagedLooks, OnADarkStageTheSearchLightFindsAnObjectAgainAfterABlackout) {
    const Settings settings{.backend = "cpu", .scene = "sway", .sim_camera_hz = 30, .outputs = {{.rate_hz = 30}}};
    StageOptions stage = stage_options(settings);
    stage.exposure.ambient = 0;
    ClosedLoop loop(settings, stage);
    const auto is_lit = [&](const Frame& picture) {
        const Vec3 centre = loop.stage().props_at(picture.exposure)[0].centre;
        return brightness_at(picture, place_in(picture, loop.stage().calibration().projector, centre)) == 255;
    };
    loop.master().search_light = 0.35;
    EXPECT_TRUE(is_lit(run_until(loop, 1s)));
    loop.master().blackout = true;
    EXPECT_EQ(lit_pixels(loop.step()), 0);
    run_until(loop, 2500ms);
    EXPECT_TRUE(loop.world().tracks.empty());

    loop.master() = {};
    EXPECT_EQ(lit_pixels(run_until(loop, 3500ms)), 0) << "with no search light it stays lost";
    loop.master().search_light = 0.35;
    EXPECT_TRUE(is_lit(run_until(loop, 4s)));
}

TEST(StagedLooks, ALongHoldKeepsTheLightAndTheIdentityOfAnObjectThatStoodStillInABlackout) {
    const Settings settings{
        .backend = "cpu", .hold_s = 4, .scene = "rest", .sim_camera_hz = 15, .outputs = {{.rate_hz = 15}}};
    StageOptions stage = stage_options(settings);
    stage.scene.props_at = [rest = stage.scene.props_at](double) { return rest(2); };
    stage.exposure.ambient = 0;
    ClosedLoop loop(settings, stage);
    loop.master().search_light = 0.35;
    run_until(loop, 1500ms);
    loop.master() = {.blackout = true};
    run_until(loop, 4500ms);
    ASSERT_EQ(loop.world().tracks.size(), 1U);
    EXPECT_LT(loop.world().tracks[0].detection, 0);
    loop.master() = {};
    run_until(loop, 7s);
    ASSERT_EQ(loop.world().tracks.size(), 1U);
    EXPECT_GE(loop.world().tracks[0].detection, 0);
    EXPECT_EQ(loop.world().tracks[0].id, 1U);
}

struct Example {
    const char* name;
    Duration until;
    friend std::ostream& operator<<(std::ostream& out, const Example& example) { return out << example.name; }
};

class Examples : public testing::TestWithParam<Example> {};

TEST_P(Examples, OpenAndLightEveryPropAndLittleElse) {
    Show show = read_show(text(FOLLOWSPOT_SOURCE "/examples/", GetParam().name, ".toml"));
    Settings& settings = show.settings;
    settings.backend = "cpu";
    settings.sim_camera_hz = settings.outputs[0].rate_hz = 30;
    Messages messages;
    ClosedLoop loop(settings, stage_options(settings), messages.notify());
    loop.play({show.looks, settings.look, settings.idle_look, from_seconds(settings.idle_after_s)});
    const Frame picture = run_until(loop, GetParam().until);
    exhibit(GetParam().name, loop.stage().audience_view(picture.exposure));
    const std::vector<StageObject> props = loop.stage().props_at(picture.exposure);
    EXPECT_EQ(loop.world().tracks.size(), props.size());
    const WorldState& world = loop.world();
    for (const Track& track : world.tracks) EXPECT_EQ(track.corners.known, track.is_prop || settings.scene == "tilt");
    for (const StageObject& prop : props)
        EXPECT_GT(brightness_at(picture, place_in(picture, loop.stage().calibration().projector, prop.centre)), 150);
    EXPECT_LT(lit_pixels(picture), picture.size.width * picture.size.height / 2);
    EXPECT_EQ(messages.all.copy(), "");
}

INSTANTIATE_TEST_SUITE_P(All, Examples,
                         testing::Values(Example{"juggling", 2200ms}, Example{"card", 1200ms}, Example{"crowd", 7s},
                                         Example{"poster", 3s}, Example{"tagged", 3s}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace followspot::test
