#include <glad/gl.h>

#include <numeric>
#include <random>
#include <set>

#include "render/keep_out.h"
#include "render/post_processor.h"
#include "tests/render/render_fixture.h"

namespace followspot::test {
namespace {

class Mastering : public RenderFixture {
protected:
    static Look wash(const char* name, Colour colour) { return {name, 1, colour}; }

    Rgb middle_after(Duration time) { return colour_at(after(time), {160, 100}); }

    void cue(const char* name) {
        look_set.look = name;
        load();
    }
};

/// The 8-bit value of a share of white's light.
double shown(double light) {
    return 255 * std::pow(light, 1 / 2.2);
}

TEST_F(Mastering, LayersBlendInLinearLight) {
    const auto blended = [&](const char* blend) {
        const Numbers grey(3, std::pow(0.4, 1 / 2.2));
        show({white({.shape = "output", .opacity = 0.25}),
              white({.shape = "output", .blend = blend, .opacity = 0.5, .parameters = {{"colour", grey}}})});
        return middle_after(period)[0];
    };
    EXPECT_NEAR(blended("add"), shown(0.25 + 0.2), 1);
    EXPECT_NEAR(blended("screen"), shown(1 - 0.75 * 0.8), 1);
    EXPECT_NEAR(blended("normal"), shown(0.125 + 0.2), 1);
    EXPECT_NEAR(blended("multiply"), shown(0.25 * 0.7), 1);
    EXPECT_NEAR(blended("lighten"), shown(0.25), 1);
}

TEST_F(Mastering, ThePainterWarnsOfHeavierFramesAndCanHoldACueBack) {
    look_set.looks = {wash("white", {1, 1, 1, 1}), wash("black", {0, 0, 0, 1})};
    look_set.looks[1].fade_s = 0;
    cue("white");
    next();
    EXPECT_FALSE(painter->may_get_busier());
    cue("black");
    EXPECT_TRUE(painter->has_new_cue());
    painter->draw(lit, now += period, state, true);
    EXPECT_GT(lit_pixels(painter->read_picture()), 0);
    EXPECT_TRUE(painter->may_get_busier());
    EXPECT_EQ(lit_pixels(next()), 0);
    EXPECT_FALSE(painter->may_get_busier());

    look_set.looks[1].background = {0.5, 0, 0, 1};
    load();
    EXPECT_FALSE(painter->has_new_cue());
    state.master.blackout = true;
    next();
    EXPECT_TRUE(painter->may_get_busier());
}

TEST_F(Mastering, ComputePassesGiveTheSamePictureAsDrawnOnes) {
    const GlObject vertex_array = make_vertex_array();
    glBindVertexArray(vertex_array.name());
    const auto picture = [](bool uses_compute) {
        const PostProcessor post(uses_compute);
        const RenderTarget canvas({101, 67}, GL_RGBA16F), card(canvas.size, GL_RGBA16F), output(canvas.size);
        post.fill({0.125, 0.5, 0.25, 1}, canvas);
        post.test_card(card, {0, 0, 1, 1});
        post.mix(card, 0.5, canvas);
        post.encode(canvas, {.dimmer = 0.7}, output);
        return read_picture(output, 3);
    };
    EXPECT_EQ(lit_pixels(picture(true)), 101 * 67);
    EXPECT_TRUE(same_pixels(picture(true), picture(false)));
}

TEST_F(Mastering, DitherGivesTheLevelsBetweenAndLeavesBlackAlone) {
    look_set.looks = {wash("white", {1, 1, 1, 1})};
    load();
    for (const double level : {0.0, 0.25, 3.5, 100.75, 255.0}) {
        state.master.dimmer = level / 255;
        const Frame picture = next();
        const std::span pixels(picture.row(0), picture.row(size.height));
        EXPECT_NEAR(std::accumulate(pixels.begin(), pixels.end(), 0.0) / static_cast<double>(pixels.size()), level,
                    0.03);
        EXPECT_EQ(std::ranges::min(pixels), std::floor(level));
        EXPECT_EQ(std::ranges::max(pixels), std::ceil(level));
    }
    show({});
    state.master.gamma = 3;
    EXPECT_EQ(lit_pixels(next()), 0);
}

TEST_F(Mastering, GammaTheSearchLightAndTheBlackoutActOnTheNextFrame) {
    add({160, 100}, {40, 40});
    show({white({.opacity = 0.25})});
    state.master.gamma = 2;
    EXPECT_NEAR(middle_after(period)[0], 127.5, 1);
    state.master = {.search_light = 0.2};
    EXPECT_EQ(colour_at(next(), {5, 5}), (Rgb{51, 51, 51}));
    state.master.blackout = state.master.test_card = true;
    state.pattern.kind = Pattern::Kind::flat;
    // No new slot has come, as when the detector hangs.
    painter->draw(lit, now + period, state);
    EXPECT_EQ(lit_pixels(painter->read_picture()), 0);
}

TEST_F(Mastering, AFreezeHoldsThePictureThroughTheTestCardAndStillObeysTheDimmer) {
    add({60, 100}, {40, 40}, {200, 0});
    const Frame before = after(100ms);
    state.master.freeze = state.master.test_card = true;
    const Frame card = after(100ms);
    EXPECT_EQ(brightness_at(card, {0, 0}), 255);
    EXPECT_GT(lit_pixels(card), 0.9 * size.width * size.height);
    state.master.test_card = false;
    EXPECT_TRUE(same_pixels(after(100ms), before));
    state.master.dimmer = 0;
    EXPECT_EQ(lit_pixels(next()), 0);
    state.master = {};
    EXPECT_NEAR(centre_of_light(next())->x, 128, 0.5);
}

TEST_F(Mastering, APatternHasExactValuesWhateverTheMasterSays) {
    state.master = {.dimmer = 0.3, .gamma = 1.5, .search_light = 0.5, .freeze = true, .test_card = true};
    state.pattern = {Pattern::Kind::columns, 2, false, 0.8F};
    const Frame picture = next();
    EXPECT_EQ(std::set<int>(picture.row(0), picture.row(size.height)), (std::set{0, 204}));
}

TEST_F(Mastering, KeepOutsGetNoLightWhateverIsDrawn) {
    look_set.keep_out = polygons_of("0,0,0.25,0.5; 0.5,0.1, 0.9,0.1, 0.7,0.4, 0.9,0.9, 0.5,0.9");
    look_set.looks = {wash("white", {1, 1, 1, 1})};
    looks->set_overlay(make_frame({100, 100}, 4, std::vector<std::uint8_t>(40000, 255)));
    load();
    for (const RenderState& trial : {RenderState(), RenderState{.master = {.search_light = 1, .test_card = true}},
                                     RenderState{.pattern = {Pattern::Kind::flat}}}) {
        state = trial;
        const Frame picture = next();
        EXPECT_EQ(lit_pixels(picture, {0, 0, 80, 100}) + lit_pixels(picture, {160, 20, 224, 180}), 0);
        EXPECT_GT(brightness_at(picture, {80.5, 50}), 0);
        EXPECT_GT(brightness_at(picture, {240, 80}), 0);
    }
}

TEST(KeepOuts, CoverEveryPixelThatARandomAreaTouchesAndNoneFarFromIt) {
    constexpr Size output{40, 30};
    std::minstd_rand random;
    std::uniform_real_distribution share(0.0, 1.0);
    for (int trial = 0; trial < 40; ++trial) {
        Polygon area(3 + trial % 9);
        for (Vec2& corner : area) corner = {share(random), share(random)};
        const std::vector<Box> boxes = pixels_touched({&area, 1}, output);
        std::set<std::pair<int, int>> on_edge;
        for (std::size_t i = 0; i < 4000 * area.size(); ++i) {
            const Vec2 from = area[i / 4000], to = area[(i / 4000 + 1) % area.size()];
            const Vec2 point = from + (to - from) * (static_cast<double>(i % 4000) / 4000);
            on_edge.emplace(point.x * output.width, point.y * output.height);
        }
        int surplus = 0;
        for (int i = 0; i < output.width * output.height; ++i) {
            const int x = i % output.width, y = i / output.width;
            const bool touched =
                on_edge.contains({x, y}) || contains(area, {(x + 0.5) / output.width, (y + 0.5) / output.height});
            const bool covered =
                std::ranges::any_of(boxes, [&](const Box& box) { return box.contains({x + 0.5, y + 0.5}); });
            ASSERT_TRUE(covered || !touched) << "trial " << trial;
            surplus += covered && !touched ? 1 : 0;
        }
        EXPECT_LE(surplus, 3) << "trial " << trial;
    }
}

TEST_F(Mastering, AnOverlayLiesInTheTopLeftCornerUntilItIsTakenAway) {
    looks->set_overlay(make_frame({1, 2}, 4, {255, 0, 0, 255, 0, 200, 0, 128}));
    const Frame picture = next();
    EXPECT_EQ(colour_at(picture, {0.5, 0.5}), (Rgb{255, 0, 0}));
    EXPECT_EQ(colour_at(picture, {0.5, 1.5}), (Rgb{0, 100, 0}));
    EXPECT_EQ(lit_pixels(picture), 2);
    looks->set_overlay({});
    EXPECT_EQ(lit_pixels(next()), 0);
}

TEST_F(Mastering, ACrossFadeKeepsItsLightAndItsPaceThroughEditsAndFurtherCues) {
    look_set.looks = {wash("red", {1, 0, 0, 1}), wash("green", {0, 1, 0, 1}), wash("blue", {0, 0, 1, 1})};
    load();
    EXPECT_EQ(middle_after(period), (Rgb{255, 0, 0}));
    cue("green");
    Rgb colour{};
    for (int frame = 0; frame < 25; ++frame) {
        look_set.looks[1].layers = {{.scale = 1.0 + frame * 0.1}};
        looks->offer(look_set);
        colour = middle_after(period);
    }
    EXPECT_NEAR(colour[0], shown(0.5), 1);
    EXPECT_NEAR(colour[1], shown(0.5), 1);
    look_set.looks[1].name = "renamed";
    cue("blue");
    colour = middle_after(period);
    EXPECT_NEAR(colour[0], shown(0.5), 2);
    EXPECT_NEAR(colour[1], shown(0.5), 2);
    EXPECT_EQ(middle_after(1s), (Rgb{0, 0, 255}));
    look_set.looks[0].fade_s = 0;
    cue("no such look");
    EXPECT_EQ(middle_after(period), (Rgb{255, 0, 0}));
}

TEST_F(Mastering, TheIdleLookComesWhenTheStageHasBeenEmptyAndGoesWhenSomeoneEnters) {
    look_set = {{wash("show", {1, 0, 0, 1}), wash("idle", {0, 0, 1, 1})}, "show", "idle", 500ms};
    for (Look& look : look_set.looks) look.fade_s = 0.1;
    load();
    EXPECT_EQ(middle_after(400ms), (Rgb{255, 0, 0}));
    EXPECT_EQ(middle_after(300ms), (Rgb{0, 0, 255}));
    add({50, 50}, {20, 20});
    EXPECT_EQ(middle_after(700ms), (Rgb{255, 0, 0}));
}

}  // namespace
}  // namespace followspot::test
