#include "tests/render/render_fixture.h"
#include "world/silhouette.h"

namespace followspot::test {
namespace {

class Placing : public RenderFixture {
protected:
    /// The smallest box round all that is lit.
    Box lit_box() {
        const Frame picture = next();
        Box box{size.width, size.height, 0, 0};
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                const auto left = static_cast<float>(x), top = static_cast<float>(y);
                if (brightness_at(picture, {x + 0.5, y + 0.5}) > 128) box = joined(box, {left, top, left + 1, top + 1});
            }
        }
        return box;
    }

    void expect_lit(const Box& wanted) {
        const Box box = lit_box();
        EXPECT_NEAR(box.x0, wanted.x0, 1.5);
        EXPECT_NEAR(box.y0, wanted.y0, 1.5);
        EXPECT_NEAR(box.x1, wanted.x1, 1.5);
        EXPECT_NEAR(box.y1, wanted.y1, 1.5);
    }

    /// Red on its left half, and green on its right.
    Layer halves(Layer layer) {
        layer.content = "shader";
        layer.feather = 0;
        layer.file = scratch.write("halves.fs", R"(/*{}*/
            void main() { gl_FragColor = isf_FragNormCoord.x < 0.5 ? vec4(1, 0, 0, 1) : vec4(0, 1, 0, 1); })");
        return layer;
    }

    static constexpr Rgb red{255, 0, 0}, green{0, 255, 0}, black{};
};

TEST_F(Placing, AShapeIsMovedStretchedAndTurnedOnABodyOrAProp) {
    add({160, 100}, {40, 20});
    for (const char* shape : {"box", "quad", "ellipse"}) {
        SCOPED_TRACE(shape);
        show({white({.shape = shape, .scale = 2, .offset_x = 3, .offset_y = -2})});
        expect_lit({180, 60, 260, 100});
        show({white({.shape = shape, .stretch = 2, .turn = 90})});
        expect_lit({150, 60, 170, 140});
    }
}

TEST_F(Placing, TheTurnIsClockwiseAndTheOffsetToTheRightEvenThroughAMirror) {
    add({160, 100}, {40, 40});
    show({halves({.shape = "box", .turn = 90, .offset_x = 2})});
    for (const bool mirrored : {false, true}) {
        if (mirrored) world->framings[0].to_sensor = {{1, 0}, {-1.0 / size.width, 0}, {0, 1.0 / size.height}};
        const Frame picture = next();
        EXPECT_EQ(colour_at(picture, {200, 90}), red) << mirrored;
        EXPECT_EQ(colour_at(picture, {200, 110}), green) << mirrored;
    }
}

TEST_F(Placing, AnOffsetAlsoMovesWhatAShapeLeavesBehind) {
    add({20, 100}, {24, 24}, {250, 0});
    show({{.offset_y = 4, .content = "trail"}});
    const Frame picture = after(400ms);
    EXPECT_GT(brightness_at(picture, {105, 148}), 100);
    EXPECT_EQ(lit_pixels(picture, {0, 0, 320, 130}), 0);
}

TEST_F(Placing, TheTorsoLeansWithTheBody) {
    Track& track = add({160, 100}, {200, 160});
    for (const int side : {0, 1}) {
        set_joint(track, 5 + side, {200, 100 + 10.0 * side});
        set_joint(track, 11 + side, {100, 100 + 10.0 * side});
    }
    show({white({.shape = "torso"})});
    expect_lit({100, 70, 200, 140});
}

TEST_F(Placing, PinnedContentStaysAtItsCornersInPerspectiveWithNobodyOnStage) {
    show({halves({.shape = "pin", .corners = "0.1,0.1, 0.9,0.4, 0.9,0.6, 0.1,0.9"})});
    const Frame picture = next();
    // The diagonals cross four fifths of the way along.
    EXPECT_EQ(colour_at(picture, {232, 100}), red);
    EXPECT_EQ(colour_at(picture, {242, 100}), green);
    EXPECT_EQ(colour_at(picture, {36, 26}), red);
    EXPECT_EQ(colour_at(picture, {280, 70}), black);
    add({20, 20}, {30, 30});
    EXPECT_TRUE(same_pixels(next(), picture));

    show({white({.shape = "pin", .corners = "0.25,0.25, 0.75,0.25, 0.75,0.75, 0.25,0.75", .inverse = true})});
    EXPECT_EQ(lit_pixels(next(), {82, 52, 238, 148}), 0);
    EXPECT_EQ(brightness_at(next(), {20, 20}), 255);
}

TEST_F(Placing, ContentRunsFromOnePerformerToTheNextInTheOrderThatTheyAreListed) {
    look_set.cast = {{.name = "ann"}, {.name = "bo"}};
    world->cast = std::make_shared<const std::vector<Performer>>(look_set.cast);
    add({60, 100}, {20, 20}).performer = 0;
    show({halves({.performers = "bo, ann", .shape = "between"})});
    EXPECT_EQ(lit_pixels(next()), 0);
    add({260, 100}, {20, 20}).performer = 1;
    add({160, 30}, {20, 20});
    const Frame picture = next();
    EXPECT_EQ(colour_at(picture, {250, 100}), red);
    EXPECT_EQ(colour_at(picture, {70, 100}), green);
    EXPECT_EQ(lit_pixels(picture), lit_pixels(picture, {58, 88, 262, 112}));

    world->tracks.pop_back();
    set_joint(world->tracks[0], 10, {100, 50});
    set_joint(world->tracks[1], 9, {200, 50});
    show({white({.shape = "between", .keypoints = "right_wrist-left_wrist", .scale = 3})});
    after(200ms);
    expect_lit({100, 46, 200, 54});
}

TEST_F(Placing, ANamedLayerCarriesOnThroughACrossFadeWithNoDipAndNoRestart) {
    const std::string clock = scratch.write("clock.fs", "/*{}*/ void main() { gl_FragColor = vec4(TIME, 1, 0, 1); }");
    look_set.looks = {
        {.name = "one",
         .layers = {{.name = "sky", .persist = true, .shape = "output", .content = "shader", .file = clock}}},
        {.name = "two", .fade_s = 0.2}};
    load();
    after(220ms);
    look_set.look = "two";
    load();
    for (int frame = 1; frame <= 15; ++frame) {
        const Rgb colour = colour_at(next(), {160, 100});
        EXPECT_NEAR(colour[0], 255 * (0.2 + frame * to_seconds(period)), 1.5) << frame;
        EXPECT_EQ(colour[1], 255) << frame;
    }
}

}  // namespace
}  // namespace followspot::test
