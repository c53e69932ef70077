// Outputs that draw one simulation, each in a context of its own, on one thread and a made-up clock.

#include "render/shared_simulation.h"

#include <glad/gl.h>
#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "engine/setup.h"
#include "sim/venue_scene.h"
#include "tests/render/render_fixture.h"

namespace followspot::test {
namespace {

constexpr Duration tick = Duration(1s) / 120;

struct Projector {
    Projector(GlSystem& gl, const OutputSetup& output, const std::shared_ptr<SharedStates>& shared)
        : setup(output), context(gl.make_hidden_context()) {
        const CurrentContext current(*context);
        const RenderOptions& render = setup.render;
        looks.emplace(LoaderOptions{.output = render.size, .area = render.area}).load(setup.look_set, {});
        painter.emplace(render.size, *looks, render.projector, render.area, shared);
    }
    Projector(const Projector&) = delete;
    Projector& operator=(const Projector&) = delete;
    ~Projector() {
        const CurrentContext current(*context);
        painter.reset();
        looks.reset();
    }

    OutputSetup setup;
    std::unique_ptr<GlContext> context;
    std::optional<LookLoader> looks;
    std::optional<Painter> painter;
    int ticks_apart = 2;  ///< Zero while it has stopped.
    Frame picture;
};

/// Between pixels too, and in light.
double light_at(const Frame& picture, Vec2 place) {
    const Vec2 point{place.x * picture.size.width - 0.5, place.y * picture.size.height - 0.5};
    const Vec2 corner{std::floor(point.x), std::floor(point.y)}, share = point - corner;
    const auto at = [&](double x, double y) -> double {
        return linear_light(static_cast<std::uint8_t>(colour_at(picture, corner + Vec2{x, y})[0]));
    };
    return std::lerp(std::lerp(at(0, 0), at(1, 0), share.x), std::lerp(at(0, 1), at(1, 1), share.x), share.y);
}

/// A body that circles on the floor, under two projectors that are stacked, so that each shows all of the overlap.
class SharedEffects : public testing::Test {
protected:
    void open_by_area(const std::string& content) {
        show.settings.outputs = {{.size = {240, 200}, .area = "0,0,0.6,1"}, {.size = {240, 200}, .area = "0.4,0,1,1"}};
        calibrations.assign(2, std::nullopt);
        radius_m = 0.05;
        open(content);
    }

    void open_calibrated(const std::string& content) {
        show.settings.outputs = {{.size = {512, 384}, .calibration = "left"},
                                 {.size = {640, 480}, .calibration = "right"}};
        calibrations.clear();
        for (const std::size_t index : {0, 1})
            calibrations.emplace_back(Calibration{venue_camera(0, 1), venue_projector(index, 2)});
        radius_m = 0.3;
        open(content);
    }

    void open(const std::string& content) {
        projectors.clear();
        show.looks = {{.name = "trial", .fade_s = 0, .layers = {{.content = content, .parameters = parameters}}},
                      {.name = "dark", .fade_s = 0}};
        for (OutputSettings& output : show.settings.outputs) output.blend = false;
        venue = engine_options(show.settings, calibrations).tracking.venue;
        const std::vector<OutputSetup> setups = output_setups(show, calibrations, {});
        const auto shared = std::make_shared<SharedStates>(setups[0].state.common_view.size);
        states = shared;
        for (const OutputSetup& setup : setups) projectors.emplace_back(*gl, setup, shares ? shared : nullptr);
    }

    SharedWorld world() const {
        WorldState world{.venue = venue};
        world.framings[0].to_sensor = {{}, {1e-3, 0}, {0, 1e-3}};
        const PinholeModel camera = venue->cameras[0].lens.resized({1000, 1000});
        const double side = (camera.project(centre + Vec3{2 * radius_m, 0, 0}) - camera.project(centre)).length();
        Track track{.id = 1, .size = {side, side}, .seen = now, .fade_in = now - 1s, .fade_out = now + 1h};
        track.surface = Surface{.offset_m = centre.z};
        for (int i = 0; i < std::ssize(track.path.points); ++i) {
            const double angle = turn_rate * to_seconds((now + i * Path::step).time_since_epoch());
            track.path.points[i] = camera.project(centre + Vec3{std::cos(angle), std::sin(angle), 0} * sway * radius_m);
        }
        world.tracks.push_back(track);
        return std::make_shared<const WorldState>(std::move(world));
    }

    void draw(Projector& projector, bool finishes = true) {
        const CurrentContext current(*projector.context);
        projector.painter->draw({world()}, now, projector.setup.state);
        finishes ? void(projector.picture = projector.painter->read_picture()) : glFinish();
        EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
    }

    void run(int ticks) {
        for (int i = 0; i < ticks; ++i) {
            now += tick;
            ++ticks_run;
            for (Projector& projector : projectors) {
                if (projector.ticks_apart > 0 && ticks_run % projector.ticks_apart == 0) draw(projector);
            }
        }
    }

    void cue(const char* name) {
        for (Projector& projector : projectors) {
            const CurrentContext current(*projector.context);
            projector.setup.look_set.look = name;
            projector.looks->load(projector.setup.look_set, now);
        }
    }

    Vec2 in_output(std::size_t index, Vec3 point) const {
        return venue->beams[index].in_output(venue->projectors[index].resized({1, 1}).project(point));
    }

    /// How far the two outputs' light differs on the floor that both light, as a share of that light.
    double disagreement() const {
        constexpr int steps = 60;
        constexpr Box inside{0.01F, 0.01F, 0.99F, 0.99F};
        double differing = 0, all = 0;
        for (int row = -steps; row <= steps; ++row) {
            for (int column = -steps; column <= steps; ++column) {
                const Vec3 point = centre + Vec3{1.0 * column, 1.0 * row, 0} * (4 * radius_m / steps);
                const Vec2 left = in_output(0, point), right = in_output(1, point);
                if (!inside.contains(left) || !inside.contains(right)) continue;
                const double one = light_at(projectors[0].picture, left),
                             other = light_at(projectors[1].picture, right);
                differing += std::abs(one - other);
                all += (one + other) / 2;
            }
        }
        EXPECT_GT(all, 10);
        return differing / all;
    }

    std::unique_ptr<GlSystem> gl = make_headless_gl();
    Show show{{.cameras = {{.source = "camera"}}}};
    decltype(Layer::parameters) parameters;
    Calibrations calibrations;
    std::shared_ptr<const Venue> venue;
    std::weak_ptr<SharedStates> states;
    std::deque<Projector> projectors;
    bool shares = true;
    Vec3 centre;
    double radius_m = 0, sway = 1, turn_rate = 8;
    TimePoint now = TimePoint() + 1h;
    int ticks_run = 0;
};

TEST_F(SharedEffects, OutputsWithAreasShowTheSameInTheirOverlapWhateverTheirRates) {
    for (const Effect& effect : effects()) {
        if (!effect.is_simulated()) continue;
        open_by_area(std::string(effect.name));
        projectors[0].ticks_apart = 4;
        projectors[1].ticks_apart = 1;
        run(effect.name == "rain" ? 80 : 40);
        // Each has its own dither.
        EXPECT_LT(disagreement(), 0.03) << effect.name;
        RecordProperty(std::string(effect.name), text(disagreement()));
    }
}

TEST_F(SharedEffects, CalibratedOutputsShowTheSameSmokeAndEmbersOnTheFloor) {
    for (const std::string content : {"fluid", "embers"}) {
        // Larger than pixels, which the two do not have in common.
        if (content == "embers") parameters = {{"size", 0.008}, {"count", 3000.0}};
        shares = false;
        open_calibrated(content);
        run(40);
        const double apart = disagreement();
        shares = true;
        open_calibrated(content);
        run(40);
        exhibit(content + "-left", projectors[0].picture);
        exhibit(content + "-right", projectors[1].picture);
        EXPECT_LT(disagreement(), 0.08) << content;
        EXPECT_GT(apart, 0.2) << content;
        RecordProperty(content, text(disagreement(), " for ", apart));
    }
}

TEST_F(SharedEffects, ARaisedBodyMeetsItsEffectInThePictureOfTheProjectorThatLightsIt) {
    centre = {3.5, 0, 1};
    sway = 0;
    parameters = {{"every_s", 0.02}, {"drift", Numbers{0, 0}}};
    open_calibrated("echoes");
    run(12);
    const Frame& picture = projectors[1].picture;
    const Vec2 expected = in_output(1, centre);
    const Vec2 found = centre_of_light(picture).value();
    EXPECT_LT((found - Vec2{expected.x * picture.size.width, expected.y * picture.size.height}).length(), 3);
    EXPECT_EQ(lit_pixels(projectors[0].picture), 0);
}

TEST_F(SharedEffects, EachStepIsTakenOnceAndAnotherOutputTakesOverFromOneThatHangsInADraw) {
    const auto steps_kept = [&] {
        std::multiset<std::int64_t> steps;
        for (const std::optional<SimulationState>& state : states.lock()->states) {
            if (state && state->steps > 0) steps.insert(state->steps);
        }
        return steps;
    };
    open_by_area("embers");
    // On a GPU the warm-up has taken steps too.
    for (std::optional<SimulationState>& state : states.lock()->states) {
        if (state) state->steps = 0;
    }
    run(40);
    EXPECT_EQ(steps_kept().size(), 20);
    EXPECT_EQ(*steps_kept().rbegin(), 20);

    now += 2 * tick;
    draw(projectors[0], false);
    projectors[0].ticks_apart = 0;
    // For longer than it takes to use every place again.
    for (int frame = 0; frame < 40; ++frame) {
        const int lit_before = lit_pixels(projectors[1].picture);
        const Frame before = projectors[1].picture;
        run(2);
        EXPECT_FALSE(same_pixels(before, projectors[1].picture)) << frame;
        EXPECT_GT(lit_pixels(projectors[1].picture), 0.8 * lit_before) << frame;
    }
    EXPECT_EQ(*steps_kept().rbegin(), 61);

    projectors[0].ticks_apart = 2;
    run(2);
    EXPECT_LT(disagreement(), 0.03);

    projectors.pop_back();
    run(8);
    EXPECT_EQ(*steps_kept().rbegin(), 66);
}

TEST_F(SharedEffects, TheyOutlastABlackoutButStartAfreshWhenTheirLookComesBack) {
    open_by_area("embers");
    run(40);
    const int lit = lit_pixels(projectors[0].picture);
    for (const bool blackout : {true, false}) {
        for (Projector& projector : projectors) projector.setup.state.master.blackout = blackout;
        run(blackout ? 120 : 2);
    }
    EXPECT_GT(lit_pixels(projectors[0].picture), 0.8 * lit);
    cue("dark");
    run(60);
    cue("trial");
    run(2);
    EXPECT_LT(lit_pixels(projectors[0].picture), 0.1 * lit);
}

TEST_F(SharedEffects, AWarmUpMakesEveryPlaceAndLeavesNoTrace) {
    const auto after_a_while = [&](bool warms_up) {
        now = TimePoint() + 1h;
        open_by_area("embers");
        for (Projector& projector : projectors) {
            const CurrentContext current(*projector.context);
            if (warms_up) projector.painter->warm_up();
        }
        run(20);
        return projectors[1].picture;
    };
    const Frame cold = after_a_while(false);
    EXPECT_GT(lit_pixels(cold), 50);
    EXPECT_TRUE(same_pixels(after_a_while(true), cold));
    EXPECT_THAT(states.lock()->states, testing::Each(testing::Optional(testing::_)));
}

TEST(StepLedger, AHeldStepIsNeverWrittenOverWhileThreadsRace) {
    constexpr std::int64_t steps = 20000;
    StepLedger ledger;
    std::array<std::int64_t, StepLedger::places> contents{};
    std::atomic<int> wrong = 0, read = 0;
    const auto work = [&](std::size_t author) {
        for (std::int64_t step = 1; step <= steps; ++step) {
            const std::uint64_t layer = 1 + step % 3;
            const std::optional<StepLedger::Entry> held = ledger.hold(layer, 0, step);
            if (const std::optional<std::size_t> place = ledger.claim(layer, step, author)) {
                contents[*place] = step;
                ledger.publish(*place);
            }
            if (!held) continue;
            ++read;
            if (contents[held->place] != held->step || 1UL + held->step % 3 != layer) ++wrong;
            ledger.release(held->place);
        }
    };
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (std::size_t author = 0; author < 4; ++author) threads.emplace_back(work, author);
    threads.clear();
    EXPECT_EQ(wrong, 0);
    EXPECT_GT(read, steps);
}

}  // namespace
}  // namespace followspot::test
