#include <glad/gl.h>
#include <gmock/gmock.h>

#include "media/still.h"
#include "render/shader/hang_guard.h"
#include "tests/render/render_fixture.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr Rgb black{0, 0, 0}, red{255, 0, 0}, green{0, 255, 0}, blue{0, 0, 255};

class Loading : public RenderFixture {
protected:
    /// Red, green and blue quarters, clockwise from the top left, and a clear one that hides white.
    std::string quarters(Size sides = {64, 32}) const {
        std::vector<std::uint8_t> pixels(4L * sides.width * sides.height, 255);
        for (int i = 0; i < sides.width * sides.height; ++i) {
            const bool right = i % sides.width >= sides.width / 2, low = i / sides.width >= sides.height / 2;
            const int quarter = low ? (right ? 2 : 3) : (right ? 1 : 0);
            if (quarter < 3) std::fill_n(&pixels[4L * i], 3, 0);
            pixels[4L * i + quarter] = quarter < 3 ? 255 : 0;
        }
        write_png(scratch.path("quarters.png"), make_frame(sides, 4, std::move(pixels)));
        return scratch.path("quarters.png");
    }

    std::string shader(const std::string& body, const std::string& inputs = "") const {
        return scratch.write("look.fs", "/*{\"INPUTS\": [" + inputs + "]}*/\nvoid main() {\n" + body + "\n}\n");
    }

    static Layer everywhere(const char* content, const std::string& file) {
        return {.shape = "output", .content = content, .file = file, .blend = "normal"};
    }

    /// Clockwise from the top left.
    static std::array<Rgb, 4> round_about(const Frame& picture, Vec2 middle = {160, 100}) {
        return {colour_at(picture, middle + Vec2{-15, -15}), colour_at(picture, middle + Vec2{15, -15}),
                colour_at(picture, middle + Vec2{15, 15}), colour_at(picture, middle + Vec2{-15, 15})};
    }

    bool turns(Rgb colour) {
        return comes_to([&](const Frame& picture) { return colour_at(picture, {20, 20}) == colour; });
    }

    long lines_said() const { return std::ranges::count(said(), '\n'); }
};

TEST_F(Loading, AProgramThatAnotherContextDeletesLeavesAnEmptyStageDrawable) {
    show({});
    state.master.search_light = 1;
    const std::unique_ptr<GlContext> other = gl->make_hidden_context();
    next();
    std::optional<GlObject> program = make_program({"void main() { gl_Position = vec4(gl_VertexID); }"},
                                                   {"out vec4 colour; void main() { colour = vec4(1); }"});
    glUseProgram(program->name());
    glDrawArrays(GL_TRIANGLES, 0, 3);
    next();
    other->make_current();
    program.reset();
    context->make_current();
    for (int frame = 0; frame < 3; ++frame) {
        glFinish();
        EXPECT_GT(lit_pixels(next()), 0);
    }
}

TEST_F(Loading, AStillKeepsItsAlphaAndCanBeTurnedMirroredAndFitted) {
    add({160, 100}, {120, 120});
    Layer layer = white({.shape = "box", .content = "image", .file = quarters({2000, 1000})});
    const auto with = [&](std::map<std::string, Value> parameters) {
        layer.parameters = std::move(parameters);
        show({layer});
        return next();
    };
    const Frame plain = with({});
    EXPECT_EQ(round_about(plain), (std::array{red, green, blue, black}));
    EXPECT_EQ(lit_pixels(plain, {0, 106, 154, 200}), 0);
    EXPECT_EQ(colour_at(plain, {120, 100.5})[1], 0) << "a clear pixel's colour must not bleed";
    EXPECT_EQ(round_about(with({{"rotate", std::string("90")}})), (std::array{black, red, green, blue}));
    EXPECT_EQ(round_about(with({{"mirror", true}})), (std::array{green, red, black, blue}));
    EXPECT_EQ(lit_pixels(with({{"fit", std::string("contain")}}), {0, 0, 320, 69}), 0);
    EXPECT_EQ(colour_at(with({{"fit", std::string("cover")}}), {102, 42}), red);
    EXPECT_EQ(said(), "");
}

TEST_F(Loading, AStillShowsNothingOfOneThatHadItsTextureBefore) {
    const auto plain = [&](Size sides, std::uint8_t level) {
        const std::string file = scratch.path(text(sides.width, ".png"));
        write_png(file, make_frame(sides, 3, std::vector<std::uint8_t>(3L * sides.width * sides.height, level)));
        return Layer{.shape = "box", .feather = 0, .content = "image", .file = file};
    };
    show({plain({1000, 1000}, 255)});
    show({});
    for (const double side : {3, 11, 40, 150}) add({side * 1.5, 100}, {side, side});
    for (const Size sides : {Size{301, 77}, {135, 901}}) {
        next();
        show({plain(sides, 100)});
        const Frame picture = next();
        EXPECT_EQ(brightness_at(picture, {225, 100}), 100);
        EXPECT_LE(*std::max_element(picture.row(0), picture.row(size.height)), 101);
    }
}

TEST_F(Loading, AQuadPinsAPictureInPerspectiveAndNeverMirrored) {
    add({160, 100}, {200, 160}).corners = {true, {{{-100, -80}, {100, -40}, {100, 40}, {-100, 80}}}};
    show({white({.shape = "quad", .content = "image", .file = quarters({256, 256})})});
    const Frame picture = next();
    // The picture's middle is where the diagonals cross, well toward the far side.
    EXPECT_EQ(round_about(picture, {193, 100}), (std::array{red, green, blue, black}));
    EXPECT_EQ(colour_at(picture, {190, 80}), red);
    EXPECT_EQ(colour_at(picture, {63, 24}), red);
    EXPECT_EQ(colour_at(picture, {257, 137}), blue);
    EXPECT_EQ(lit_pixels(picture, {200, 0, 320, 46}), 0);
    world->framings[0].to_sensor = {{1, 0}, {-1.0 / size.width, 0}, {0, 1.0 / size.height}};
    EXPECT_EQ(round_about(next(), {127, 100}), (std::array{red, green, blue, black}));
}

TEST_F(Loading, AMissingOrDamagedFileWarnsOnceAndLeavesOnlyItsLayerDark) {
    add({160, 100}, {40, 40});
    for (const char* content : {"image", "video", "shader"}) {
        for (const std::string& file : {scratch.path("missing"), scratch.write("damaged", "\x89PNG\r\n\x1a\n{")}) {
            messages.all.with([](std::string& all) { all.clear(); });
            restart();
            show({everywhere(content, file), white()});
            look_set.looks[0].layers[0].opacity = 0.9;
            load();
            const Frame picture = after(400ms);
            EXPECT_EQ(colour_at(picture, {20, 20}), black);
            EXPECT_EQ(brightness_at(picture, {160, 100}), 255);
            EXPECT_THAT(said(), HasSubstr(file));
            EXPECT_EQ(lines_said(), 1) << said();
        }
    }
}

TEST_F(Loading, AnImageIsShownOnceItIsSavedAndGoesDarkIfItIsDamaged) {
    show({everywhere("image", scratch.path("quarters.png"))});
    quarters();
    EXPECT_TRUE(turns(red));
    scratch.write("quarters.png", "no picture");
    EXPECT_TRUE(turns(black));
    EXPECT_EQ(lines_said(), 2);
}

TEST_F(Loading, AVideoWaitsAtItsFirstFrameUntilItsCueAndThenPlays) {
    const Layer video = everywhere("video", FOLLOWSPOT_SOURCE "/examples/media/sail.avi");
    look_set.looks = {{.name = "dark", .fade_s = 0}, {.name = "film", .fade_s = 0, .layers = {video}}};
    load();
    EXPECT_EQ(lit_pixels(next()), 0);
    look_set.look = "film";
    load();
    const Frame first = next();
    EXPECT_GT(colour_at(first, {300, 10})[0], 200) << "the sky is at the top";
    EXPECT_GT(colour_at(first, {20, 190})[2], 150);
    EXPECT_TRUE(comes_to([&](const Frame& picture) { return !same_pixels(picture, first); }));
    EXPECT_EQ(said(), "");
}

TEST_F(Loading, AShaderReloadsWhenSavedAndTheLastGoodOneOutlivesAMistake) {
    const std::string level = R"({"NAME": "level", "TYPE": "float", "DEFAULT": 1})";
    const std::string file = shader("gl_FragColor = vec4(level, 0, 0, 1);", level);
    show({everywhere("shader", file)});
    EXPECT_EQ(colour_at(next(), {20, 20}), red);
    ASSERT_EQ(looks->inputs_of(file).size(), 1U);
    EXPECT_EQ(looks->inputs_of(file)[0].name, "level");

    look_set.looks[0].layers[0].parameters["level"] = 0.2;
    looks->offer(look_set);
    EXPECT_EQ(colour_at(next(), {20, 20}), (Rgb{51, 0, 0}));
    shader("\ngl_FragColor = mistake;", level);
    EXPECT_TRUE(comes_to([&](const Frame&) { return lines_said() > 0; }));
    EXPECT_THAT(said(), AllOf(HasSubstr("look.fs:4"), HasSubstr("mistake")));
    EXPECT_EQ(colour_at(next(), {20, 20}), (Rgb{51, 0, 0}));
    shader("gl_FragColor = vec4(0, level, 0, 1);", level);
    EXPECT_TRUE(turns({0, 51, 0}));
}

TEST_F(Loading, AShaderKnowsEachObjectAndAFilterChangesTheLayersBelow) {
    add({60, 60}, {40, 40});
    add({200, 150}, {40, 40});
    const std::string file =
        shader("gl_FragColor = vec4(OBJECT_ID == 1, OBJECT_ID == 2, isf_FragNormCoord.y > 0.5, 1);");
    show({white({.shape = "box"}), {.shape = "box", .content = "shader", .file = file, .blend = "normal"}});
    const Frame picture = next();
    EXPECT_EQ(colour_at(picture, {60, 70}), red);
    EXPECT_EQ(colour_at(picture, {200, 160}), green);
    EXPECT_EQ(colour_at(picture, {200, 140}), (Rgb{0, 255, 255}));

    const std::string filter = scratch.write("swap.fs", R"(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage).gbra; })");
    show({everywhere("image", quarters()), {.shape = "box", .content = "shader", .file = filter, .blend = "normal"}});
    const Frame filtered = next();
    EXPECT_EQ(colour_at(filtered, {60, 60}), blue);
    EXPECT_EQ(colour_at(filtered, {200, 150}), green);
    EXPECT_EQ(colour_at(filtered, {100, 60}), red);
}

TEST_F(Loading, AnimationAdvancesEvenlyAfterMonths) {
    const std::string file = shader("gl_FragColor = vec4(vec3(fract(TIME)), 1);");
    add({260, 100}, {20, 20});
    show({everywhere("shader", file),
          {.content = "glow", .blend = "normal", .parameters = {{"pulse_hz", 1.0}, {"width", 1.0}}}});
    next();
    std::vector<int> first_day;
    for (const int days : {0, 90, 120}) {
        now += days * 24h;
        world->tracks[0].fade_out = now + 1h;
        std::vector<int> levels(2 * (1s / period));
        for (std::size_t i = 0; i < levels.size(); i += 2) {
            const Frame picture = next();
            levels[i] = brightness_at(picture, {20, 20}) % 255;
            levels[i + 1] = colour_at(picture, {270, 100})[0];
        }
        if (days == 0) first_day = levels;
        for (std::size_t i = 0; i + 2 < levels.size(); ++i) EXPECT_NEAR(levels[i], first_day[i], 1) << days << " " << i;
        EXPECT_NEAR(levels[20] - levels[0], 51, 1);
    }
}

TEST_F(Loading, EditsKeepParticlesAsTheyWere) {
    const auto run = [&](bool edited) {
        restart();
        world->tracks.clear();
        add({20, 100}, {20, 20}, {200, 0});
        show({{.content = "particles"}, {.enabled = false}});
        for (int frame = 0; frame < 20; ++frame) {
            look_set.looks[0].layers[1].opacity = frame / 20.0;
            if (edited) looks->offer(look_set);
            next();
        }
        return next();
    };
    EXPECT_TRUE(same_pixels(run(true), run(false)));
}

TEST_F(Loading, AShaderThatHungTheOutputIsQuarantinedAtTheNextStartUntilItIsSaved) {
    const std::string running = scratch.path("running"), hung = scratch.path("hung"), killed = scratch.path("killed");
    const auto copy_state = [&](const std::string& to) {
        std::filesystem::copy(running, to, std::filesystem::copy_options::recursive);
    };
    restart(running);
    show({everywhere("shader", shader("gl_FragColor = vec4(1, 0, 0, 1);"))});
    EXPECT_EQ(colour_at(next(), {20, 20}), red);
    copy_state(killed);
    // To the guard, a frame that is never said to be finished is a GPU that hangs.
    painter->draw(lit, now, state);
    const auto noted = [&] {
        return std::ranges::any_of(std::filesystem::directory_iterator(running + "/hung-shaders"),
                                   [](const auto& note) { return !contents(note).empty(); });
    };
    ASSERT_TRUE(eventually(noted));
    copy_state(hung);
    painter->finished();
    EXPECT_TRUE(eventually([&] { return std::filesystem::is_empty(running + "/hung-shaders"); })) << "it was only slow";

    restart(killed);
    load();
    EXPECT_EQ(colour_at(next(), {20, 20}), red);
    EXPECT_EQ(said(), "");
    restart(hung);
    load();
    EXPECT_EQ(colour_at(next(), {20, 20}), black);
    EXPECT_THAT(said(), HasSubstr("look.fs: not loaded, because it froze"));
    shader("gl_FragColor = vec4(0, 1, 0, 1.0);");
    EXPECT_TRUE(turns(green));
}

TEST(HangGuard, BlamesTheShaderOnTrialAndNotThoseOnShowAndForgivesOneKill) {
    const Scratch scratch;
    constexpr std::uint64_t on_show = 1, on_trial = 3;
    HangGuard guard(scratch.path("notes"), 100ms);
    guard.run_trial(on_trial, [&] {
        EXPECT_FALSE(HangGuard(scratch.path("notes")).is_quarantined(on_trial));
        guard.frame_begins();
        guard.frame_draws(on_show);
        EXPECT_TRUE(eventually([&] { return guard.is_quarantined(on_trial); }));
        EXPECT_FALSE(guard.is_quarantined(on_show));
        guard.frame_ends();
    });
}

}  // namespace
}  // namespace followspot::test
