#include <glad/gl.h>

#include <cstdlib>
#include <numeric>

#include "media/still.h"
#include "show/built_in_looks.h"
#include "show/effect.h"
#include "sim/synthetic_dancers.h"
#include "tests/render/render_fixture.h"

namespace followspot::test {
namespace {

class Effects : public RenderFixture {
protected:
    void bring_on(int dancers, Duration skipped = {}) {
        move = [this, dancers, synthetic = SyntheticDancers(dancers, size), start = now - skipped] {
            synthetic.detect(to_seconds(now - start), *block);
            if (dancers > 3) block->has_masks = 0;  // Software takes long over them.
            synthetic.track(to_seconds(now - start), now, *world);
            if (dancers == 2) synthetic.outline(to_seconds(now - start), *world);
        };
    }

    /// Three balls on a figure of eight.
    void juggle(Duration skipped) {
        move = [this, start = now - skipped] {
            world->tracks.clear();
            block->keypoint_count = block->has_masks = 0;
            for (const double lead : {0.0, 2.1, 4.2}) {
                const double phase = 2.2 * to_seconds(now - start) + lead;
                add({160 + 110 * std::sin(phase), 100 + 55 * std::sin(2 * phase)}, {16, 16},
                    Vec2{std::cos(phase), std::cos(2 * phase)} * 242);
            }
        };
    }
};

TEST_F(Effects, ASpotTakesItsColourFromItsSettingItsIdentityOrItsSpeed) {
    add({60, 50}, {40, 40});
    add({60, 150}, {40, 40}, {400, 0});
    const auto colours = [&](const char* by) {
        show({white(
            {.parameters = {
                 {"colour_by", std::string(by)}, {"colour", Numbers{0, 0.2, 1}}, {"fast_colour", Numbers{1, 0, 0}}}})});
        const Frame picture = next();
        return std::pair{colour_at(picture, {60, 50}), colour_at(picture, world->tracks[1].path.points[0])};
    };
    EXPECT_EQ(colours("fixed"), (std::pair{Rgb{0, 51, 255}, Rgb{0, 51, 255}}));
    EXPECT_EQ(colours("speed"), (std::pair{Rgb{0, 51, 255}, Rgb{255, 0, 0}}));
    const auto [first, second] = colours("identity");
    EXPECT_GT(std::abs(first[0] - second[0]), 100);

    show({white({.parameters = {{"hotspot", 1.0}}})});
    const Frame picture = next();
    EXPECT_GT(brightness_at(picture, {60, 50}), 250);
    EXPECT_LT(brightness_at(picture, {77, 50}), 128);
}

TEST_F(Effects, NoTwoObjectsOnStageShareAColourWhateverTheirIds) {
    constexpr std::uint32_t count = 12;
    for (std::uint32_t i = 0; i < count; ++i) add({20.0 + 25 * i, 100}, {20, 20}).id = 1 + 6 * i;
    show({white({.parameters = {{"colour_by", std::string("identity")}}})});
    const Frame picture = next();
    const auto colour_of = [&](std::uint32_t i) { return colour_at(picture, {20.0 + 25 * i, 100}); };
    for (std::uint32_t i = 0; i < count; ++i) {
        for (std::uint32_t j = 0; j < i; ++j) {
            const Rgb a = colour_of(i), b = colour_of(j);
            EXPECT_GT(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]), 40) << i << " and " << j;
        }
    }
}

TEST_F(Effects, AGlowIsOnTheEdgeAndNeitherInTheMiddleNorFarOff) {
    add({160, 100}, {100, 100});
    show({{.content = "glow"}});
    const Frame picture = next();
    EXPECT_EQ(brightness_at(picture, {210, 100}), 255);
    EXPECT_GT(brightness_at(picture, {220, 100}), 40);
    EXPECT_EQ(brightness_at(picture, {160, 100}), 0);
    EXPECT_EQ(brightness_at(picture, {245, 100}), 0);
}

TEST_F(Effects, ATrailLiesBehindFadesEvenlyAndOutlastsItsObjectOnlyByItsLength) {
    add({20, 100}, {24, 24}, {250, 0});
    show({{.content = "trail"}});
    const Frame picture = after(1s);
    EXPECT_GT(brightness_at(picture, {255, 100}), 200);
    for (double x = 135; x < 245; x += 3)
        EXPECT_LE(brightness_at(picture, {x, 100}), brightness_at(picture, {x + 3, 100}) + 1) << x;
    EXPECT_GT(brightness_at(picture, {150, 100}), 20);
    EXPECT_EQ(lit_pixels(picture), lit_pixels(picture, {115, 85, 286, 115}));
    world->tracks.clear();
    EXPECT_GT(lit_pixels(after(200ms)), 100);
    EXPECT_EQ(lit_pixels(after(500ms)), 0);
}

TEST_F(Effects, ATrailCanFollowAWrist) {
    Track& track = add({160, 100}, {200, 160});
    move = [&, x = 70.0]() mutable { set_joint(track, 9, {x += 6, 40}); };
    show({{.shape = "keypoint", .content = "trail"}});
    const Frame picture = after(500ms);
    EXPECT_GT(brightness_at(picture, {170, 40}), 100);
    EXPECT_EQ(lit_pixels(picture, {0, 58, 320, 200}), 0);
}

TEST_F(Effects, ParticlesAreThrownOffByMotion) {
    add({60, 40}, {20, 20});
    add({20, 150}, {20, 20}, {200, 0});
    show({{.content = "particles", .parameters = {{"at_rest", 0.0}, {"gravity", 0.0}}}});
    const Frame picture = after(1s);
    EXPECT_EQ(lit_pixels(picture, {0, 0, 320, 100}), 0);
    EXPECT_GT(lit_pixels(picture, {60, 110, 200, 190}), 200);
    EXPECT_EQ(lit_pixels(picture, {250, 0, 320, 200}), 0);
}

TEST_F(Effects, RipplesSpreadFromTheShapeAsFarAsTheirReach) {
    add({160, 100}, {40, 40});
    show({{.content = "ripples", .parameters = {{"rate_hz", 0.5}, {"life_s", 2.0}, {"reach", 0.3}}}});
    const auto crest = [&](const Frame& picture) {
        Numbers radii(100);
        std::iota(radii.begin(), radii.end(), 0);
        return std::ranges::max(radii, {}, [&](double radius) { return brightness_at(picture, {160 + radius, 100}); });
    };
    const double early = crest(after(400ms));
    const Frame picture = after(600ms);
    EXPECT_GT(early, 25);
    EXPECT_GT(crest(picture), early + 15);
    EXPECT_GT(brightness_at(picture, {160, 100 - crest(picture) - 0.5}), 50);
    EXPECT_EQ(brightness_at(picture, {160, 100}), 0);
    EXPECT_EQ(lit_pixels(picture), lit_pixels(picture, {78, 18, 242, 182}));
}

TEST_F(Effects, ASkeletonJoinsTheJointsThatBelongTogether) {
    bring_on(1, 400ms);
    show({{.content = "skeleton"}});
    const Frame picture = next();
    const auto between = [&](int one, int other) {
        const Keypoint &a = block->keypoints[0][one], &b = block->keypoints[0][other];
        return brightness_at(picture, {(a.x + b.x) / 2, (a.y + b.y) / 2});
    };
    EXPECT_GT(std::min({between(0, 0), between(7, 9), between(6, 8), between(13, 15)}), 230);
    EXPECT_EQ(between(15, 16), 0);
    EXPECT_EQ(between(9, 15), 0);
}

TEST_F(Effects, ALabelSaysItsObjectsClassAndIdentity) {
    look_set.class_names = {"i", "ein Bär"};
    add({160, 30}, {20, 20}).id = 7;
    add({160, 100}, {20, 20}).id = 1007;
    Track& third = add({160, 170}, {20, 20});
    third.class_id = 1;
    const auto label = [&](const char* words) {
        show({{.content = "label", .parameters = {{"text", std::string(words)}, {"height", 0.15}}}});
        return next();
    };
    const Frame picture = label("{class} {id}");
    EXPECT_GT(lit_pixels(picture, {135, 15, 185, 45}), 100);
    EXPECT_EQ(lit_pixels(picture, {0, 0, 135, 60}), 0);
    EXPECT_GT(lit_pixels(picture, {0, 85, 135, 115}), 20);
    EXPECT_EQ(lit_pixels(picture, {0, 46, 320, 84}), 0);
    world->tracks[0] = third;
    world->tracks.resize(1);
    EXPECT_TRUE(same_pixels(label("{class}#{id}"), label("ein Bär#3")));
    EXPECT_FALSE(same_pixels(label("{class}#{id}"), label("ein Bär#8")));
    EXPECT_EQ(said(), "");
}

/// Pixels in which two pictures differ by enough to see.
int differing_pixels(const Frame& one, const Frame& other) {
    constexpr int visible_step = 16;
    int count = 0;
    for (const std::uint8_t *a = one.row(0), *b = other.row(0); a < one.row(one.size.height); a += 3, b += 3) {
        if (!std::equal(a, a + 3, b, [](int x, int y) { return std::abs(x - y) < visible_step; })) ++count;
    }
    return count;
}

class Gallery : public Effects {
protected:
    /// Of a tile.
    int enough_pixels() const { return tile.width * tile.height / 480; }
    enum class Scene { dancers, duet, juggling };

    /// Always the same moment of the scene, so that two pictures differ only by their looks.
    Frame picture_of(const Look& look, Scene scene, Duration run_up) {
        const Duration moment = std::max<Duration>(run_up, 1700ms);
        restart();
        painter.emplace(tile, *looks);
        look_set = {.looks = {look}, .class_names = {"dancer"}};
        load();
        scene == Scene::juggling ? juggle(moment - run_up) : bring_on(scene == Scene::duet ? 2 : 3, moment - run_up);
        return after(run_up);
    }

    void expect_new(const std::string& name, const Frame& picture) {
        EXPECT_GT(lit_pixels(picture), enough_pixels()) << name;
        for (const auto& [other_name, other] : pictures)
            EXPECT_GT(differing_pixels(picture, other), enough_pixels()) << name << " looks like " << other_name;
        pictures.emplace_back(name, picture);
    }

    /// The pictures so far, in rows.
    Frame contact_sheet() const {
        constexpr int columns = 3;
        const Size sheet{columns * tile.width,
                         (static_cast<int>(pictures.size()) + columns - 1) / columns * tile.height};
        std::vector<std::uint8_t> pixels(3L * sheet.width * sheet.height);
        for (long i = 0; i < std::ssize(pictures); ++i) {
            for (int y = 0; y < tile.height; ++y)
                std::copy_n(pictures[i].second.row(y), 3 * tile.width,
                            &pixels[3 * ((i / columns * tile.height + y) * sheet.width + i % columns * tile.width)]);
        }
        return make_frame(sheet, 3, std::move(pixels));
    }

    Size tile{480, 300};
    std::vector<std::pair<std::string, Frame>> pictures;
};

TEST_F(Gallery, EveryEffectDrawsAPictureOfItsOwn) {
    const std::map<Effect::Media, std::string> files{
        {Effect::Media::image, scratch.path("green.png")},
        {Effect::Media::video, FOLLOWSPOT_SOURCE "/examples/media/sail.avi"},
        {Effect::Media::shader, FOLLOWSPOT_SOURCE "/examples/shaders/silk.fs"}};
    write_png(files.at(Effect::Media::image), make_frame({1, 1}, 3, {0, 255, 0}));
    for (const Effect& effect : effects()) {
        if (effect.takes_stage()) continue;  // The stage looks have those.
        const std::string name(effect.name);
        // In one colour, so that only what is drawn can tell them apart.
        Layer layer = white({.content = name, .file = effect.reads_file() ? files.at(effect.media) : ""});
        if (effect.media == Effect::Media::shader) layer.parameters.clear();
        expect_new(name, picture_of({.layers = {layer}}, Scene::dancers, 600ms));
    }
    EXPECT_EQ(said(), "");
    exhibit("effects", contact_sheet());
}

/// Also makes the pictures in docs/looks.md.
TEST_F(Gallery, EveryPlainLookDrawsAPictureOfItsOwnInWhichEveryLayerShows) {
    for (const Look& look : plain_looks()) {
        const bool shows_motion = std::ranges::any_of(
            look.layers, [](const Layer& layer) { return effect_named(layer.content).outlives_object; });
        const auto draw = [&](const Look& variant) {
            return shows_motion ? picture_of(variant, Scene::juggling, 1700ms)
                                : picture_of(variant, Scene::dancers, 100ms);
        };
        const Frame picture = draw(look);
        expect_new(look.name, picture);
        for (std::size_t i = 0; i < look.layers.size(); ++i) {
            Look without = look;
            without.layers[i].enabled = false;
            EXPECT_GT(differing_pixels(draw(without), picture), enough_pixels()) << look.name << ", layer " << i + 1;
        }
        EXPECT_EQ(differing_pixels(draw(look), picture), 0) << "the differences must come from the looks";
    }
    EXPECT_EQ(said(), "");
    exhibit("looks", contact_sheet());
    state.master.test_card = true;
    expect_new("the test card", next());
    exhibit("test-card", pictures.back().second);
}

/// For the manual the pictures are larger, and the dance runs for longer.
TEST_F(Gallery, EveryStageLookDrawsAPictureOfItsOwn) {
    const bool is_for_manual = std::getenv("FOLLOWSPOT_GALLERY") != nullptr;
    if (!is_for_manual) tile = {160, 100};
    for (const Look& look : stage_looks()) {
        Look effect_only = look;
        std::erase_if(effect_only.layers, [](const Layer& layer) { return layer.content == "spot"; });
        expect_new(look.name,
                   picture_of(is_for_manual ? look : effect_only, Scene::duet, is_for_manual ? 2600ms : 300ms));
    }
    EXPECT_EQ(said(), "");
    exhibit("stage-looks", contact_sheet());
}

/// Counts the calls that OpenGL gets through one of its entry points.
template <auto& entry>
struct Counted;
template <typename... Arguments, void (*&entry)(Arguments...)>
struct Counted<entry> {
    static inline void (*real)(Arguments...) = nullptr;
    static inline int calls = 0;

    Counted() {
        real = std::exchange(entry, [](Arguments... arguments) {
            ++calls;
            real(arguments...);
        });
    }
    ~Counted() { entry = real; }
    static int take() { return std::exchange(calls, 0); }
};

TEST_F(Effects, EveryBuiltInLookLightsADancerAndTakesNoMoreCallsForACrowd) {
    const Counted<glad_glDrawArrays> plain;
    const Counted<glad_glDrawArraysInstanced> instanced;
    const Counted<glad_glDispatchCompute> computed;
    look_set.class_names = {"dancer"};
    for (Look& look : look_set.looks) look.fade_s = 0;
    const auto calls = [&](int dancers) {
        bring_on(dancers);
        std::map<std::string, int> counts;
        for (const Look& look : look_set.looks) {
            look_set.look = look.name;
            load();
            EXPECT_GT(lit_pixels(next()), 500) << look.name;
            counts[look.name] = plain.take() + instanced.take() + computed.take();
        }
        return counts;
    };
    const std::map<std::string, int> for_one = calls(1);
    EXPECT_EQ(calls(max_tracks), for_one);
    EXPECT_EQ(for_one.at("spots"), 3 + 2);  // Two draw nothing: see `rebind_shaders`.
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
}

TEST_F(Effects, TheRehearsalLeavesNoErrorAndNoLight) {
    painter->warm_up();
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
    show({{.content = "ripples"}, {.content = "trail"}});
    EXPECT_EQ(lit_pixels(after(100ms)), 0);
}

TEST_F(Effects, NoSettingAtItsLimitSpoilsThePictureOfOtherLayers) {
    add({60, 60}, {30, 30}, {50, 0});
    add({100, 150}, {0, 0});
    for (const char* content : {"spot", "glow", "trail", "particles", "ripples", "skeleton"}) {
        for (const bool highest : {false, true}) {
            Layer layer{.shape = highest ? "quad" : "ellipse", .feather = highest ? 1.0 : 0.0, .content = content};
            for (const Parameter& parameter : content_parameters(content)) {
                if (parameter.kind == Parameter::Kind::number)
                    layer.parameters[parameter.name] = highest ? parameter.highest : parameter.lowest;
            }
            // A value that is not a number would show as black.
            show({white({.shape = "output", .opacity = 0.1}), layer});
            EXPECT_EQ(lit_pixels(after(3 * period)), size.width * size.height) << content << highest;
        }
    }
}

}  // namespace
}  // namespace followspot::test
