#include <glad/gl.h>
#include <gmock/gmock.h>

#include "render/prepared.h"
#include "tests/render/render_fixture.h"
#include "tests/support/ffmpeg.h"

namespace followspot::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::map<std::string, Value>;

constexpr int nothing = -1;
constexpr std::array<Rgb, 4> card{{{200, 40, 30}, {30, 180, 60}, {40, 60, 210}, {150, 150, 150}}};

class Video : public RenderFixture {
protected:
    void SetUp() override { REQUIRE_FFMPEG(); }

    static Layer playing(const std::string& file, Values parameters = {}, const char* shape = "output") {
        return {.shape = shape,
                .feather = 0,
                .content = "video",
                .file = file,
                .blend = "normal",
                .parameters = std::move(parameters)};
    }

    /// The card's quarters in reading order. The last is half clear.
    std::string card_clip(const std::string& encoding, const std::string& name) const {
        std::string pixels;
        for (int i = 0; i < 64 * 32; ++i) {
            const int quarter = i % 64 / 32 + 2 * (i / 64 / 16);
            for (const int level : card[quarter]) pixels += static_cast<char>(level);
            pixels += static_cast<char>(quarter == 3 ? 128 : 255);
        }
        return ffmpeg("-f rawvideo -pix_fmt rgba -s 64x32 -i IN " + encoding, scratch.path(name),
                      scratch.write("card", pixels));
    }

    void expect_card(const std::string& file, const char* shape, std::array<Rgb, 4> wanted, int tolerance) {
        show({playing(file, {}, shape)});
        const Frame picture = next();
        for (int i = 0; i < 4; ++i) {
            const Rgb shown = colour_at(picture, {i % 2 == 0 ? 110.0 : 210.0, i < 2 ? 60.0 : 140.0});
            for (int channel = 0; channel < 3; ++channel)
                EXPECT_NEAR(shown[channel], wanted[i][channel], tolerance)
                    << file << " as " << shape << ", quarter " << i;
        }
    }

    /// Frames that last a period each, and whose grey tells their number.
    std::string counting_clip(int frames) const {
        std::string pixels;
        for (int i = 0; i < frames; ++i) pixels.append(16L * 16 * 3, static_cast<char>(50 + 5 * i));
        return ffmpeg("-f rawvideo -pix_fmt rgb24 -s 16x16 -r 50 -i IN -c:v libx264rgb -qp 0 -g 5 -movflags faststart",
                      scratch.path("count.mp4"), scratch.write("count", pixels));
    }

    static int number_at(const Frame& picture, Vec2 place = {160, 100}) {
        return std::max((brightness_at(picture, place) + 2) / 5 - 10, nothing);
    }

    std::vector<int> numbers(int count) {
        std::vector<int> shown(count);
        for (int& number : shown) number = number_at(next());
        return shown;
    }

    void set(const char* name, Value value) {
        look_set.looks[0].layers[0].parameters[name] = std::move(value);
        load();
    }

    void go(const char* name) {
        look_set.look = name;
        load();
    }
};

TEST_F(Video, ColoursAreRightWhateverTheMatrixRangeDepthOrCodec) {
    struct Coding {
        const char *name, *options;
        bool has_alpha = false;
        int tolerance = 4;
    };
    const std::string hdr =
        "-vf format=gbrp,zscale=tin=iec61966-2-1:pin=709:npl=203:agamma=0:p=2020:m=2020_ncl:r=tv:t=";
    const std::string pq = hdr + "smpte2084,format=yuv420p10le -c:v ffv1";
    const std::string hlg = hdr + "arib-std-b67,format=yuv420p10le -c:v ffv1";
    const std::vector<Coding> codings{
        {"601.mp4", "-pix_fmt yuv420p -qp 0"},
        {"709.mp4", "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv422p10le -qp 0"},
        {"full.mkv", "-vf scale=out_range=pc -color_range pc -pix_fmt yuv420p -c:v ffv1"},
        {"packed.mov", "-pix_fmt uyvy422 -c:v rawvideo"},
        {"planar.mkv", "-pix_fmt gbrap12le -c:v ffv1", true},
        {"jpeg.avi", "-c:v mjpeg -q:v 1"},
        {"prores.mov", "-c:v prores_ks -profile:v 4444", true},
        {"vp9.webm", "-c:v libvpx-vp9 -pix_fmt yuva420p -lossless 1", true},
        {"pq.mkv", pq.c_str(), false, 8},
        {"hlg.mkv", hlg.c_str(), false, 8},
        {"hap.mov", "-c:v hap", false, 6},
        {"hap_alpha.mov", "-c:v hap -format hap_alpha", true, 6},
        {"hap_q.mov", "-c:v hap -format hap_q", false, 6}};
    add({160, 100}, {200, 160});
    for (const auto& [name, options, has_alpha, tolerance] : codings) {
        std::array<Rgb, 4> wanted = card;
        if (has_alpha) wanted[3].fill(110);  // Half the light.
        const std::string file = card_clip(options, name);
        for (const char* shape : {"output", "box"}) expect_card(file, shape, wanted, tolerance);
    }
    EXPECT_EQ(said(), "");
}

TEST_F(Video, HapThatFillsTheOutputIsDrawnFromItsCompressedBlocks) {
    show({playing(card_clip("-c:v hap", "hap.mov"))});
    next();
    const ImageTexture* frame = looks->newest().current->layers.at(0).media.video->frame();
    ASSERT_NE(frame, nullptr);
    GLint is_compressed = GL_FALSE;
    glGetTextureLevelParameteriv(frame->texture.name(), 0, GL_TEXTURE_COMPRESSED, &is_compressed);
    EXPECT_EQ(is_compressed, GL_TRUE);
}

TEST_F(Video, ClipsPastTheLimitAreNamedAndTheOthersPlay) {
    const std::string file = card_clip("-c:v mjpeg", "card.avi");
    for (int i = 0; i < 8; ++i) add({20.0 + 40 * i, 100}, {20, 20});
    show(std::vector(5, playing(file, {{"start", std::string("each_object")}}, "box")));
    EXPECT_GT(lit_pixels(after(3 * period), {280, 0, 320, 200}), 300);
    EXPECT_THAT(said(), HasSubstr("card.avi: not played, because the limit is 32 clips at once"));
}

TEST_F(Video, IsTurnedAsItsTagSaysAndHasSquarePixels) {
    const std::string plain = card_clip("-pix_fmt yuv444p -qp 0 -vf setsar=2", "plain.mp4");
    const auto turned = [&](int degrees) {
        return ffmpeg(text("-i IN -c copy -metadata:s:v rotate=", degrees), scratch.path(text(degrees, ".mp4")), plain);
    };
    expect_card(turned(90), "output", {card[1], card[3], card[0], card[2]}, 4);
    expect_card(turned(180), "output", {card[3], card[2], card[1], card[0]}, 4);
    expect_card(turned(270), "output", {card[2], card[0], card[3], card[1]}, 4);
    show({playing(plain, {{"fit", std::string("contain")}})});
    EXPECT_NEAR(lit_pixels(next()), 320 * 80, 2 * 320);
}

TEST_F(Video, LoopsPlaysOnceHoldsAndTurnsBackBetweenItsPoints) {
    const std::string file = counting_clip(12);
    const auto played = [&](const char* play) {
        show({playing(file, {{"play", std::string(play)}, {"in_s", 0.12}, {"out_s", 0.2}})});
        return numbers(10);
    };
    EXPECT_THAT(played("loop"), ElementsAre(6, 7, 8, 9, 6, 7, 8, 9, 6, 7));
    EXPECT_THAT(played("once"), ElementsAre(6, 7, 8, 9, nothing, nothing, nothing, nothing, nothing, nothing));
    EXPECT_THAT(played("hold"), ElementsAre(6, 7, 8, 9, 9, 9, 9, 9, 9, 9));
    EXPECT_THAT(played("back_and_forth"), ElementsAre(6, 7, 8, 9, 8, 7, 6, 7, 8, 9));
}

TEST_F(Video, SpeedPauseAndSeekActAsItPlaysAndItRunsOnBehindABlackout) {
    show({playing(counting_clip(30))});
    EXPECT_THAT(numbers(3), ElementsAre(0, 1, 2));
    set("speed", 2.0);
    EXPECT_THAT(numbers(3), ElementsAre(4, 6, 8));
    set("speed", 0.5);
    EXPECT_THAT(numbers(4), ElementsAre(8, 9, 9, 10));
    set("paused", true);
    EXPECT_THAT(numbers(3), Each(10));
    set("seek_s", 0.46);
    EXPECT_THAT(numbers(3), ElementsAre(testing::Ne(nothing), 23, 23));
    set("seek_s", 0.06);
    EXPECT_THAT(numbers(3), ElementsAre(23, 3, 3));
    set("paused", false);
    set("speed", 1.0);
    state.master.blackout = true;
    EXPECT_THAT(numbers(5), Each(nothing));
    state.master.blackout = false;
    EXPECT_THAT(numbers(2), ElementsAre(9, 10));
}

TEST_F(Video, ChasesAClockThroughJumpsAStopAndItsOwnLoop) {
    Layer layer = playing(counting_clip(30));
    layer.chase = {1h, true};
    show({layer});
    const auto set_clock = [&](int frame, bool running) {
        state.clocks.timecode = {now + period, 1h + frame * period, running};
    };
    set_clock(18, true);
    EXPECT_THAT(numbers(4), ElementsAre(testing::_, 19, 20, 21));
    set_clock(3, false);
    EXPECT_THAT(numbers(4), ElementsAre(21, 3, 3, 3));
    set_clock(3, true);
    EXPECT_THAT(numbers(3), ElementsAre(3, 4, 5));
    set_clock(100 * 30 + 27, true);
    EXPECT_THAT(numbers(5), ElementsAre(testing::_, 28, 29, 0, 1));
}

TEST_F(Video, PlaysOnThroughCuesThatShareItUnlessItStartsAtEachCue) {
    const std::string file = counting_clip(30);
    look_set.looks = {{.name = "dark", .fade_s = 0},
                      {.name = "a", .fade_s = 0, .layers = {playing(file)}},
                      {.name = "b", .fade_s = 0.1, .layers = {playing(file)}},
                      {.name = "c", .fade_s = 0, .layers = {playing(file, {{"start", std::string("cue")}})}}};
    go("dark");
    EXPECT_THAT(numbers(4), Each(nothing));
    go("a");
    EXPECT_THAT(numbers(3), ElementsAre(0, 1, 2));
    go("b");
    EXPECT_THAT(numbers(7), ElementsAre(3, 4, 5, 6, 7, 8, 9));
    go("c");
    EXPECT_THAT(numbers(3), ElementsAre(0, 1, 2));
    now += 2s;
    after(period);
    go("a");
    EXPECT_THAT(numbers(3), ElementsAre(0, 1, 2));
}

TEST_F(Video, WaitsForSomeoneToEnterItsZone) {
    Layer layer = playing(counting_clip(30), {{"start", std::string("first_object")}});
    layer.zone = "0.5,0,1,1";
    show({layer});
    Track& walker = add({60, 100}, {20, 20});
    const auto walk_to = [&](double x) {
        std::ranges::fill(walker.path.points, Vec2{x, 100});
        return number_at(after(500ms));
    };
    EXPECT_EQ(walk_to(60), nothing);
    EXPECT_EQ(walk_to(260), 24);
    EXPECT_EQ(walk_to(60), nothing);
    EXPECT_EQ(walk_to(260), 24);
}

TEST_F(Video, EachObjectCanHaveItsOwnPlayhead) {
    show({playing(counting_clip(30), {{"start", std::string("each_object")}}, "box")});
    after(100ms);
    add({60, 100}, {40, 40});
    after(10 * period);
    add({160, 100}, {40, 40});
    after(3 * period);
    add({260, 100}, {40, 40});
    const Frame picture = after(5 * period);
    EXPECT_EQ(number_at(picture, {60, 100}), 17);
    EXPECT_EQ(number_at(picture, {160, 100}), 7);
    EXPECT_EQ(number_at(picture, {260, 100}), 4);
}

TEST_F(Video, OneThatBreaksHoldsItsLastFrameAndIsNamed) {
    const std::string file = counting_clip(12);
    show({playing(file), white({.shape = "box"})});
    add({20, 20}, {20, 20});
    after(100ms);
    scratch.write("count.mp4", "");
    EXPECT_TRUE(comes_to([&](const Frame&) { return !said().empty(); }));
    EXPECT_THAT(said(), HasSubstr("count.mp4: "));
    after(1s);
    EXPECT_THAT(numbers(3), Each(testing::Ne(nothing)));
    EXPECT_EQ(brightness_at(next(), {20, 20}), 255);
}

}  // namespace
}  // namespace followspot::test
