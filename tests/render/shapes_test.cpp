#include <cstring>

#include "tests/render/render_fixture.h"
#include "world/silhouette.h"

namespace followspot::test {
namespace {

using Shapes = RenderFixture;

TEST_F(Shapes, AnEllipseFitsItsBoxAndItsFeatherLiesAcrossItsEdge) {
    add({160, 100}, {120, 60});
    show({white()});
    const Frame sharp = next();
    EXPECT_NEAR(lit_pixels(sharp), 3.1416 * 60 * 30, 300);
    EXPECT_EQ(brightness_at(sharp, {217, 100}), 255);
    EXPECT_EQ(brightness_at(sharp, {212, 124}), 0);

    Layer soft = white({.scale = 2});
    soft.feather = 0.5;
    show({soft});
    const Frame picture = next();
    EXPECT_EQ(brightness_at(picture, {160, 143}), 255);
    EXPECT_NEAR(brightness_at(picture, {160, 160}), 130, 10);
    EXPECT_EQ(brightness_at(picture, {160, 176}), 0);
}

TEST_F(Shapes, ABoxFillsItsBoxAndTheOutputEverything) {
    add({100, 80}, {60, 40});
    show({white({.shape = "box"})});
    const Frame picture = next();
    EXPECT_EQ(brightness_at(picture, {72, 62}), 255);
    EXPECT_EQ(lit_pixels(picture, {70, 60, 130, 100}), 60 * 40);
    EXPECT_EQ(lit_pixels(picture), lit_pixels(picture, {69, 59, 131, 101}));
    world->tracks.clear();
    show({white({.shape = "output"})});
    EXPECT_EQ(lit_pixels(next()), size.width * size.height);
}

TEST_F(Shapes, AMaskMovesWithThePredictionAndOutlastsAMissedDetection) {
    block->has_masks = 1;
    std::memset(block->masks[0], 255, mask_side * mask_side / 2);
    Track& track = add({100, 100}, {80, 80}, {100, 0});
    show({white({.shape = "mask"})});
    const Frame picture = next();
    EXPECT_EQ(brightness_at(picture, {70, 70}), 255);
    EXPECT_EQ(lit_pixels(picture, {0, 102, 320, 200}), 0);
    EXPECT_NEAR(centre_of_light(picture)->x, 102, 0.5);
    EXPECT_NEAR(centre_of_light(picture)->y, 80, 0.5);

    track.detection = -1;
    std::memset(block->masks[0], 0, sizeof block->masks[0]);
    const Vec2 later = centre_of_light(after(200ms)).value();
    EXPECT_NEAR(later.x, 122, 0.5);
    EXPECT_NEAR(later.y, 80, 0.5);
}

TEST_F(Shapes, ASilhouetteReachesPastItsBoxAndBendsAsItIsPredicted) {
    // An upright bar, whose upper half moves right and whose lower half stays.
    auto bar = std::make_shared<Silhouette>();
    *bar = {.exposure = now, .bounds = {90, 30, 110, 170}, .area = {60, 20, 140, 180}, .size = {40, 80}};
    for (int y = 0; y < 80; ++y) {
        for (int x = 0; x < 40; ++x) {
            const double cells = std::max(std::abs(x + 0.5 - 20) - 5, std::abs(y + 0.5 - 40) - 35);
            bar->distances.push_back(static_cast<std::int16_t>(cells * Silhouette::steps_per_cell));
        }
    }
    bar->flow_area = {0, 0, 200, 200};
    bar->fastest_flow = 1500;
    std::fill_n(bar->flow.begin(), bar->flow.size() / 2, std::array{bar->fastest_flow, 0.0F});
    Track& track = add({100, 100}, {40, 80});
    track.silhouette = bar;
    show({white({.shape = "mask"})});
    const Frame picture = next();
    const auto bend = static_cast<float>(bar->fastest_flow * place(track, *bar, now).bend_s);
    ASSERT_GT(bend, 25);
    // A pixel on each side is partly lit.
    EXPECT_NEAR(lit_pixels(picture, {89 + bend, 0, 111 + bend, 90}), 22 * 61, 60);
    EXPECT_NEAR(lit_pixels(picture, {89, 110, 111, 200}), 22 * 61, 60);
    EXPECT_EQ(lit_pixels(picture, {0, 0, 112, 90}), 0);

    world->prediction.on = false;
    const Frame held = next();
    EXPECT_NEAR(lit_pixels(held), 22 * 142, 100);
    EXPECT_EQ(lit_pixels(held), lit_pixels(held, {89, 29, 111, 171}));
}

TEST_F(Shapes, AMaskIsFeatheredAndGrownEvenlyAndIsAnEllipseForAModelWithNone) {
    add({160, 100}, {160, 80});
    Layer layer = white({.shape = "mask", .scale = 1.25});
    layer.feather = 0.2;
    show({layer});
    EXPECT_EQ(brightness_at(next(), {81, 61}), 0);
    block->has_masks = 1;
    std::memset(block->masks[0], 255, sizeof block->masks[0]);
    const Frame picture = next();
    EXPECT_EQ(brightness_at(picture, {81, 61}), 255);
    EXPECT_NEAR(brightness_at(picture, {160, 150}), 128, 25);
    EXPECT_NEAR(brightness_at(picture, {250, 100}), 128, 25);
    EXPECT_EQ(lit_pixels(picture), lit_pixels(picture, {64, 44, 256, 156}));
}

TEST_F(Shapes, KeypointsAndLimbsComeFromTheTrackAndOnlyWhenTheyAreSeen) {
    Track& track = add({160, 100}, {120, 160});
    track.detection = -1;
    set_joint(track, 7, {130, 120});
    set_joint(track, 9, {190, 60});
    set_joint(track, 10, {140, 40}, 0.1F);
    show({white({.shape = "keypoint"})});
    const Frame wrist = next();
    EXPECT_LT((centre_of_light(wrist).value() - Vec2{190, 60}).length(), 0.2);
    EXPECT_NEAR(lit_pixels(wrist), 314, 60);

    show({white({.shape = "limb", .keypoints = "Left_Elbow - 9"})});
    const Frame arm = next();
    for (const Vec2 point : {Vec2{130, 120}, Vec2{160, 90}, Vec2{190, 60}}) EXPECT_EQ(brightness_at(arm, point), 255);
    EXPECT_EQ(brightness_at(arm, {150, 80}), 0);
    EXPECT_EQ(brightness_at(arm, {200, 50}), 0);
}

TEST_F(Shapes, AKeypointIsLitWhereItWillBeUnlessPredictionIsOffAndGoesWhenStale) {
    Track& track = add({160, 100}, {120, 160});
    set_joint(track, 9, {190, 60}, 1, {500, 250});
    show({white({.shape = "keypoint"})});
    EXPECT_LT((centre_of_light(after(60ms)).value() - Vec2{220, 75}).length(), 0.2);
    world->prediction.on = false;
    EXPECT_LT((centre_of_light(next()).value() - Vec2{190, 60}).length(), 0.2);
    track.pose_sighting.fade_out = now;
    EXPECT_GT(lit_pixels(next()), 0);
    EXPECT_EQ(lit_pixels(after(2 * fade_time)), 0);
}

TEST(Limbs, AreReadByNameOrNumberAndAWrongOneIsRefused) {
    EXPECT_EQ(limbs_of(" nose, 31 ,right_knee-right_ankle,"), (std::vector<Limb>{{0, 0}, {31, 31}, {14, 16}}));
    EXPECT_NE(error_from([] { limbs_of("left_writs"); }).find("did you mean 'left_wrist'"), std::string::npos);
    for (const char* wrong : {"32", "1.5", "1-2-3", "-", "3-"}) EXPECT_THROW(limbs_of(wrong), Error) << wrong;
}

TEST_F(Shapes, AnInverseLayerLightsAllButItsObjects) {
    show({white({.inverse = true})});
    EXPECT_EQ(lit_pixels(next()), size.width * size.height);
    add({100, 100}, {60, 60});
    add({130, 100}, {60, 60});
    const Frame picture = next();
    EXPECT_EQ(lit_pixels(picture, {85, 85, 145, 115}), 0);
    EXPECT_EQ(brightness_at(picture, {200, 100}), 255);
    EXPECT_EQ(brightness_at(picture, {73, 73}), 255);
}

TEST_F(Shapes, ALayerPicksByClassZoneAndSize) {
    look_set.class_names = {"ball", "Card"};
    add({50, 50}, {20, 20});
    add({150, 50}, {60, 20}).class_id = 1;
    add({250, 150}, {40, 40});
    const auto lit_by = [&](const Layer& layer) {
        show({white(layer)});
        const Frame picture = after(fade_time + period);
        return Rgb{brightness_at(picture, {50, 50}), brightness_at(picture, {150, 50}),
                   brightness_at(picture, {250, 150})};
    };
    EXPECT_EQ(lit_by({.classes = "card"}), (Rgb{0, 255, 0}));
    EXPECT_EQ(lit_by({.zone = "0,0,0.3,1; 0.6,0.6,1,0.6,0.8,1"}), (Rgb{255, 0, 255}));
    EXPECT_EQ(lit_by({.min_size = 0.15, .max_size = 0.25}), (Rgb{0, 0, 255}));
    EXPECT_EQ(lit_by({.enabled = false}), (Rgb{0, 0, 0}));
    EXPECT_EQ(lit_by({.zone = "0,0.6,0.3,1", .shape = "output"}), (Rgb{0, 0, 0}));
    EXPECT_EQ(lit_by({.zone = "0,0,0.3,1", .shape = "output"}), (Rgb{255, 255, 255}));
    EXPECT_EQ(said(), "");
    EXPECT_EQ(lit_by({.classes = "bal"}), (Rgb{0, 0, 0}));
    EXPECT_EQ(said(), "look 'trial', layer 1: the model has no class 'bal'; did you mean 'ball'?\n");
}

TEST_F(Shapes, ALayerLightsItsPerformersInTheirOwnColoursAndNobodyInDoubt) {
    look_set.cast = {{"Ana", {1, 0, 0, 1}}, {"Ben", {0, 0, 1, 1}}};
    // The world's order need not be the looks'.
    world->cast = std::make_shared<const std::vector<Performer>>(look_set.cast.rbegin(), look_set.cast.rend());
    add({50, 50}, {40, 40}).performer = 1;
    add({150, 50}, {40, 40}).performer = 0;
    add({250, 50}, {40, 40}).doubted_performer = 1;
    const auto colours_with = [&](const std::string& performers) {
        show({{.performers = performers,
               .parameters = {{"colour", Numbers{0, 1, 0, 1}}, {"colour_by", std::string("performer")}}}});
        const Frame picture = after(fade_time + period);
        return std::vector{colour_at(picture, {50, 50}), colour_at(picture, {150, 50}), colour_at(picture, {250, 50})};
    };
    EXPECT_EQ(colours_with(""), (std::vector<Rgb>{{255, 0, 0}, {0, 0, 255}, {0, 255, 0}}));
    EXPECT_EQ(colours_with("ANA"), (std::vector<Rgb>{{255, 0, 0}, {}, {}}));
    EXPECT_EQ(said(), "");
    EXPECT_EQ(colours_with("Anna, Ben"), (std::vector<Rgb>{{}, {0, 0, 255}, {}}));
    EXPECT_EQ(said(), "look 'trial', layer 1: the cast has no performer 'Anna'; did you mean 'Ana'?\n");
}

TEST_F(Shapes, ALargeShapeFollowsTheDistortionOfAWideLens) {
    const PinholeModel projector{.size = size, .focal = {150, 150}, .centre = {160, 100}, .position = {0, 0, 3}};
    PinholeModel camera = projector;
    camera.k1 = -0.1;
    const Calibration calibration{camera, projector};
    world->venue = std::make_shared<const Venue>(make_venue(calibration));
    add({160, 100}, {220, 130});
    show({white({.shape = "box"})});
    const Frame picture = next();
    for (const double x : {55, 110, 160, 230}) {
        const Vec2 edge = calibration.map({x, 35}, {});
        EXPECT_EQ(brightness_at(picture, edge + Vec2{0, 1.5}), 255) << x;
        EXPECT_EQ(brightness_at(picture, edge - Vec2{0, 1.5}), 0) << x;
    }
}

}  // namespace
}  // namespace followspot::test
