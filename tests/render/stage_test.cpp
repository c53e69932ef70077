#include <glad/gl.h>
#include <gmock/gmock.h>

#include "show/built_in_looks.h"
#include "show/effect.h"
#include "sim/synthetic_dancers.h"
#include "tests/render/render_fixture.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

/// The sum of the differences between two pictures, as a share of the light in the first.
double difference(const Frame& one, const Frame& other) {
    double differing = 0, all = 1e-9;
    for (const std::uint8_t *a = one.row(0), *b = other.row(0); a < one.row(one.size.height); ++a, ++b) {
        differing += std::abs(*a - *b);
        all += *a;
    }
    return differing / all;
}

double light_in(const Frame& picture) {
    double sum = 0;
    for (const std::uint8_t* value = picture.row(0); value < picture.row(picture.size.height); ++value) sum += *value;
    return sum;
}

class Stage : public RenderFixture {
protected:
    static constexpr Size small{160, 100};
    static constexpr Duration at_120_hz = Duration(1s) / 120;

    Stage() { painter.emplace(small, *looks); }

    /// A duet from its start, on an empty stage with no state. The camera runs at 30 Hz whatever the display does.
    Frame dance(const Look& look, Duration length, Duration frame_period) {
        look_set.looks = {{.name = "empty", .fade_s = 0}};
        load();
        painter->draw({}, now += 10s);
        look_set.looks = {look};
        look_set.looks[0].fade_s = 0;
        load();
        const TimePoint start = now += 1s;
        for (long seen = -1; now <= start + length; now += frame_period) {
            if (const long newest = (now - start) / (4 * at_120_hz); std::exchange(seen, newest) != newest) {
                const Duration exposure = seen * 4 * at_120_hz;
                dancers.track(to_seconds(exposure), start + exposure, *world);
                dancers.outline(to_seconds(exposure), *world);
            }
            painter->draw({world}, now, state);
        }
        return painter->read_picture();
    }

    /// The look without the plain light on the bodies, which would hide what is being tested.
    static Look effect_of(Look look) {
        std::erase_if(look.layers, [](const Layer& layer) { return layer.content == "spot"; });
        return look;
    }

    void show_shader(const std::string& colour, const char* shape = "output") {
        const std::string file = text("probe", ++shaders, ".fs");
        show(
            {{.shape = shape,
              .feather = 0,
              .content = "shader",
              .file = scratch.write(file, text("/*{}*/ void main() { vec2 at = isf_FragNormCoord; gl_FragColor = vec4(",
                                               colour, ", 1); }"))}});
    }

    SyntheticDancers dancers{2, size};
    int shaders = 0;
};

TEST_F(Stage, EverySimulationIsTheSameAt60And120HzAndAlikeAtOtherRates) {
    constexpr Duration length = 32 * at_120_hz;
    for (const Look& whole : stage_looks()) {
        const Look look = effect_of(whole);
        if (!effect_named(look.layers[0].content).is_simulated()) continue;
        const Frame at_60 = dance(look, length, 2 * at_120_hz);
        EXPECT_GT(lit_pixels(at_60), 200) << look.name;
        EXPECT_EQ(difference(at_60, dance(look, length, at_120_hz)), 0) << look.name;
        // Frames at 49 Hz fall between the steps, where the bodies are worked back along their motion.
        EXPECT_NEAR(light_in(dance(look, length, length / 13)) / light_in(at_60), 1, 0.1) << look.name;
        EXPECT_GT(difference(at_60, dance(look, length / 4, 2 * at_120_hz)), 0.02) << look.name << " does not move";
    }
    EXPECT_EQ(said(), "");
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
}

TEST_F(Stage, TheMasterAndTheKeepOutsHoldForEveryLookAtEveryDetail) {
    restart();
    look_set.keep_out = polygons_of("0.2,0.3,0.7,0.6");
    for (const Look& look : stage_looks()) {
        for (const double detail : {1.0, 0.35}) {
            SCOPED_TRACE(text(look.name, " at ", detail));
            state = {.detail = detail};
            const Frame picture = dance(look, 50ms, 50ms);
            EXPECT_GT(lit_pixels(picture), 500);
            EXPECT_EQ(lit_pixels(picture, {64, 60, 224, 120}), 0);
            state.master.dimmer = 0.2;
            const Frame dimmed = next();
            EXPECT_LE(*std::max_element(dimmed.row(0), dimmed.row(size.height)), 51);
            state.master.blackout = true;
            EXPECT_EQ(lit_pixels(next()), 0);
        }
    }
}

TEST_F(Stage, LessDetailKeepsThePictureInEveryBlend) {
    restart();
    for (const char* blend : {"screen", "add", "normal", "multiply", "lighten"}) {
        const Layer smoke{.shape = "mask",
                          .inverse = true,
                          .content = "fluid",
                          .blend = blend,
                          .parameters = {{"amount", 8.0}, {"colour", Numbers{1, 0.2, 0, 1}}}};
        const Look plain{.name = "plain", .background = {0.2, 0.3, 0.4, 1}};
        Look look = plain;
        look.layers = {smoke};
        state.detail = 1;
        const Frame whole = dance(look, 100ms, 50ms);
        const double effect = difference(whole, dance(plain, 0s, 50ms));
        state.detail = 0.5;
        const double loss = difference(whole, dance(look, 100ms, 50ms));
        EXPECT_GT(loss, 0) << blend;
        EXPECT_LT(loss, 0.4 * effect) << blend;
    }
}

TEST_F(Stage, AShaderWithLessDetailStillSeesTheWholeSize) {
    restart();
    add({100, 100}, {80, 80});
    add({220, 100}, {80, 80});
    for (const char* shape : {"output", "box"}) {
        show_shader("gl_FragCoord.xy / RENDERSIZE, RENDERSIZE.x / 500.0 + 0.1 * float(OBJECT_INDEX)", shape);
        state.detail = 1;
        const Frame whole = next();
        for (const double detail : {0.7, 0.5, 0.35}) {
            state.detail = detail;
            EXPECT_LT(difference(whole, next()), 0.005) << shape << detail;
        }
    }
    // Only pixels that are really left out can lose every other column.
    show_shader("vec3(fract(gl_FragCoord.x / 2.0) < 0.1)");
    state.detail = 1;
    EXPECT_EQ(lit_pixels(next()), 0);
    state.detail = 0.7;
    EXPECT_GT(lit_pixels(next()), 0);
}

TEST_F(Stage, AShaderReadsTheBodiesTheirDistanceMotionAndJoints) {
    restart();
    move = [&] {
        world->tracks.clear();
        add({80, 60}, {40, 40}, {160, -50});
        set_joint(add({240, 140}, {40, 40}), 9, {256, 150});
    };
    show_shader("BODY_MASK(at), 0.25 + BODY_DISTANCE(at), float(OBJECT_COUNT) / 5.0");
    const Frame picture = next();
    for (const Vec2 point : {Vec2{80.5, 65.5}, {105.5, 60.5}, {20.5, 170.5}, {170.5, 140.5}, {300.5, 30.5}}) {
        const double distance = std::min((point - Vec2{80, 60}).length(), (point - Vec2{240, 140}).length()) - 20;
        EXPECT_EQ(colour_at(picture, point)[0], distance < 0 ? 255 : 0);
        EXPECT_NEAR(colour_at(picture, point)[1], 255 * (0.25 + distance / size.height), 2) << point.x;
        EXPECT_EQ(colour_at(picture, point)[2], 102);
    }
    show_shader("BODY_MOTION(at), 0");
    EXPECT_NEAR(colour_at(next(), {80, 60})[0], 255 * 0.5, 1);
    EXPECT_NEAR(colour_at(next(), {20, 20})[1], 255 * 0.25, 1);
    EXPECT_EQ(colour_at(next(), {240, 140}), Rgb{});
    show_shader("BODY_JOINT(1, 9) + BODY_JOINT(2, 9) + BODY_JOINT(-1, 999)");
    EXPECT_EQ(colour_at(next(), {5, 5})[0], 204);
    EXPECT_NEAR(colour_at(next(), {5, 5})[1], 64, 1);
    EXPECT_EQ(colour_at(next(), {5, 5})[2], 255);
    EXPECT_EQ(said(), "");
}

TEST_F(Stage, AShaderKeepsItsOwnUseOfThoseNames) {
    restart();
    const std::string file =
        scratch.write("own.fs", R"(/*{"INPUTS": [{"NAME": "BODY_MOTION", "TYPE": "float", "DEFAULT": 1}]}*/
        #define BODY_JOINT 1.0
        float BODY_MASK(vec2 at) { return 0.2; }
        void main() { gl_FragColor = vec4(BODY_MASK(vec2(0)), BODY_MOTION, BODY_JOINT, 1); })");
    show({{.shape = "output", .content = "shader", .file = file}});
    EXPECT_EQ(colour_at(next(), {5, 5}), (Rgb{51, 255, 255}));
    EXPECT_EQ(said(), "");
}

TEST_F(Stage, EmbersOutlastTheirBodyAndACueButStartAfreshWhenTheirLookComesBack) {
    const Layer embers{.name = "embers", .content = "embers"};
    look_set.looks = {{.name = "one", .fade_s = 0, .layers = {embers}},
                      {.name = "two", .fade_s = 0, .layers = {embers}},
                      {.name = "dark", .fade_s = 0}};
    const auto cue = [&](const char* name) {
        look_set.look = name;
        load();
        return lit_pixels(after(3 * period));
    };
    add({100, 100}, {60, 60}, {200, 0});
    EXPECT_GT(cue("one"), 100);
    world->tracks.clear();
    EXPECT_GT(cue("two"), 100);
    EXPECT_EQ(cue("dark"), 0);
    EXPECT_EQ(cue("two"), 0);
}

TEST_F(Stage, ALookWithTooManySimulationsSaysSo) {
    show(std::vector<Layer>(max_simulated_layers + 1, {.content = "rain"}));
    EXPECT_THAT(said(), HasSubstr("layer 5: it stays dark: the limit is 4 simulated layers"));
}

TEST_F(Stage, NoSettingAtItsLimitSpoilsThePictureOfOtherLayers) {
    for (const Look& look : stage_looks()) {
        Layer layer = effect_of(look).layers[0];
        for (const bool highest : {false, true}) {
            for (const Parameter& parameter : content_parameters(layer.content)) {
                if (parameter.kind == Parameter::Kind::number)
                    layer.parameters[parameter.name] = highest ? parameter.highest : parameter.lowest;
            }
            layer.blend = "add";
            // A value that is not a number would show as black.
            const Look trial{.name = "trial", .background = {0.2, 0.2, 0.2, 1}, .layers = {layer}};
            EXPECT_EQ(lit_pixels(dance(trial, 100ms, 100ms)), small.width * small.height) << look.name << highest;
        }
    }
}

}  // namespace
}  // namespace followspot::test
