#include "media/codec/clip.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "media/clip_source.h"
#include "media/codec/clip_files.h"
#include "media/codec/clip_player.h"
#include "media/codec/hap.h"
#include "media/footage.h"
#include "media/still.h"
#include "tests/support/ffmpeg.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using enum PlayRange::Mode;

constexpr int frame_count = 50;
constexpr double fps = 30000.0 / 1001;
const std::string moving = "-f lavfi -i testsrc2=s=96x64:r=30000/1001 -frames:v 50 ";

/// The first plane, with no padding.
std::string bytes_of(const VideoFrame& frame) {
    const Plane& plane = frame.planes[0];
    const bool in_blocks = frame.layout > PixelLayout::hap;
    const int pixel_bytes = frame.layout == PixelLayout::rgb    ? 3
                            : frame.layout == PixelLayout::rgba ? 4
                                                                : (frame.bits + 7) / 8;
    std::string bytes;
    for (long y = 0; y < plane.size.height / (in_blocks ? 4 : 1); ++y)
        bytes.append(reinterpret_cast<const char*>(plane.data + y * plane.stride_bytes),
                     in_blocks ? plane.stride_bytes : pixel_bytes * plane.size.width);
    return bytes;
}

std::vector<std::string> all_frames(const std::string& file, const DecodeOptions& options = {}) {
    Clip clip(file, options);
    std::vector<std::string> frames;
    while (const std::optional<VideoFrame> frame = clip.next()) frames.push_back(bytes_of(*frame));
    return frames;
}

struct Kind {
    const char *name, *file, *encoding;
    bool ffmpeg_seeks_exactly = true;  ///< It goes to the next key frame in some containers.
};

class Clips : public testing::TestWithParam<Kind> {
protected:
    void SetUp() override {
        REQUIRE_FFMPEG();
        file = ffmpeg(moving + GetParam().encoding, scratch.path(GetParam().file));
        frames = all_frames(file);
        ASSERT_EQ(frames.size(), frame_count);
        ASSERT_EQ(std::set(frames.begin(), frames.end()).size(), frame_count);
    }

    int number_of(const VideoFrame& frame) const {
        return static_cast<int>(std::ranges::find(frames, bytes_of(frame)) - frames.begin());
    }

    FrameSequence sequence(PlayRange::Mode mode, double in_s = 0, double out_s = 0) {
        auto clip = std::make_unique<Clip>(file);
        range = play_range(clip->info(), mode, from_seconds(in_s), from_seconds(out_s));
        return {std::move(clip), range};
    }

    /// Checks each frame, and that it comes at its own beat.
    void expect_order(FrameSequence played, int count, const std::function<int(int)>& number_at) const {
        for (int i = 0; i < count; ++i) {
            const TimedFrame next = played.next().value();
            ASSERT_EQ(number_of(next.frame), number_at(i)) << i;
            ASSERT_NEAR(to_seconds(next.start), i / fps, 0.004) << i;
        }
    }

    void check_seeks() {
        std::minstd_rand random(1);
        FrameSequence played = sequence(hold);
        for (int i = 0; i < 60; ++i) {
            const auto wanted = static_cast<int>(random() % frame_count);
            played.seek(range.travel_to(from_seconds(wanted / fps)));
            ASSERT_EQ(number_of(played.next().value().frame), wanted);
            if (i % 2 == 0 && wanted + 1 < frame_count) {
                ASSERT_EQ(number_of(played.next().value().frame), wanted + 1);
            }
        }
        if (!GetParam().ffmpeg_seeks_exactly) return;
        for (const double time_s : {0.99, 0.4004}) {
            played.seek(range.travel_to(from_seconds(time_s)));
            const VideoFrame ours = played.next().value().frame;
            const bool is_hap = ours.layout > PixelLayout::hap;
            const std::string theirs =
                contents(ffmpeg(text("-ss ", time_s, " -i IN -frames:v 1 -f rawvideo", is_hap ? " -pix_fmt rgb24" : ""),
                                scratch.path("frame"), file));
            EXPECT_TRUE(
                theirs.starts_with(is_hap ? all_frames(file, {.as_rgb = true})[number_of(ours)] : bytes_of(ours)))
                << time_s;
        }
    }

    Scratch scratch;
    std::string file;
    std::vector<std::string> frames;
    PlayRange range;
};

TEST_P(Clips, SeekToTheFrameThatFfmpegGivesAndNeitherDropNorRepeatOneAtASeam) {
    check_seeks();
    expect_order(sequence(loop), 4 * frame_count, [](int i) { return i % frame_count; });
    expect_order(sequence(loop, 0.55, 1.2), 80, [](int i) { return 17 + i % 19; });
    expect_order(sequence(back_and_forth), 250, [](int i) { return 49 - std::abs(i % 98 - 49); });

    FrameSequence turning = sequence(back_and_forth, 0.55, 1.2);
    for (const int beat : {25, 3, 35, 18, 19, 400}) {
        turning.seek(from_seconds((beat + 0.5) / fps));
        EXPECT_EQ(number_of(turning.next().value().frame), 35 - std::abs(beat % 36 - 18)) << beat;
    }
    FrameSequence last = sequence(once, 1.6);
    EXPECT_EQ(number_of(last.next().value().frame), 48);
    EXPECT_EQ(number_of(last.next().value().frame), 49);
    EXPECT_FALSE(last.next());
}

INSTANTIATE_TEST_SUITE_P(
    Of, Clips,
    testing::Values(Kind{"H264", "a.mp4", "-c:v libx264 -x264-params bframes=3:b-adapt=0:keyint=15"},
                    Kind{"OpenGop", "a.mkv", "-c:v libx264 -x264-params bframes=3:b-adapt=0:keyint=14:open-gop=1"},
                    Kind{"Transport", "a.ts", "-c:v libx264 -x264-params bframes=2:b-adapt=0:keyint=15", false},
                    Kind{"H264InAvi", "a.avi", "-c:v libx264 -x264-params bframes=2:b-adapt=0:keyint=15", false},
                    Kind{"Mpeg2", "a.mpg", "-c:v mpeg2video -bf 2 -q:v 2", false},
                    Kind{"ProRes", "a.mov", "-c:v prores_ks"}, Kind{"Hap", "a.mov", "-c:v hap -chunks 3"},
                    Kind{"HapInAvi", "a.avi", "-c:v hap -format hap_q"}, Kind{"Mjpeg", "a.avi", "-c:v mjpeg", false}),
    [](const testing::TestParamInfo<Kind>& kind) { return kind.param.name; });

TEST(Clip, AnEditListHidesTheFramesBeforeTheCut) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    const std::string whole = ffmpeg(moving + "-c:v libx264", scratch.path("whole.mp4"));
    const std::string cut = ffmpeg("-ss 1.001 -i IN -c copy", scratch.path("cut.mp4"), whole);
    const std::vector<std::string> frames = all_frames(whole);
    EXPECT_TRUE(all_frames(cut) == std::vector(frames.begin() + 30, frames.end()));
    EXPECT_NEAR(to_seconds(Clip(cut).info().length), 20 / fps, 0.001);
}

TEST(Clip, InterlacedVideoGivesAWholePictureForEachFieldInTheirOrder) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    for (const char* order : {"tff", "bff"}) {
        // An upright edge moves four pixels to the right in each field.
        const std::string file =
            ffmpeg(text("-f lavfi -i color=s=64x32:r=50:d=0.2,geq='255*lt(X,8+4*N)':128:128,interlace=", order,
                        ":0 -flags +ilme+ildct -c:v libx264 -crf 1 -top ", order == text("tff")),
                   scratch.path("a.mp4"));
        const std::vector<std::string> fields = all_frames(file);
        ASSERT_EQ(fields.size(), 10);
        for (long i = 1; i < 9; ++i) {
            for (const long row : {14, 15}) {
                const auto is_lit = [](char level) { return static_cast<std::uint8_t>(level) > 128; };
                EXPECT_EQ(std::ranges::count_if(fields[i].substr(64 * row, 64), is_lit), 8 + 4 * i) << order;
            }
        }
        EXPECT_EQ(all_frames(file, {.as_rgb = true}).size(), 5);
    }
}

TEST(Clip, AnimationsKeepEachFramesTimeAndTheRestOnTheLast) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    const std::map<std::string, std::string> encodings{
        {"a.gif", "-final_delay 300"}, {"a.png", "-f apng -final_delay 3"}, {"a.webp", "-c:v libwebp -lossless 1"}};
    for (const auto& [name, encoding] : encodings) {
        const std::string file = ffmpeg("-f lavfi -i testsrc2=s=96x64:r=5 -frames:v 3 " + encoding, scratch.path(name));
        EXPECT_FALSE(is_still_file(file));
        auto clip = std::make_unique<Clip>(file);
        const PlayRange range = play_range(clip->info(), loop);
        FrameSequence played(std::move(clip), range);
        std::vector<long> starts_ms(5);
        for (long& start : starts_ms) start = std::lround(to_ms(played.next().value().start));
        const long lap_ms = name == "a.webp" ? 600 : 3400;
        EXPECT_THAT(starts_ms, ElementsAre(0, 200, 400, lap_ms, lap_ms + 200)) << name;
    }
}

TEST(Clip, ANumberedStillStandsForItsSequenceUpToTheFirstGap) {
    const Scratch scratch;
    for (const std::uint8_t number : {97, 98, 99, 100, 102})
        write_png(scratch.path(text("100% take_", number < 100 ? "0" : "", int{number}, ".png")),
                  make_frame({1, 1}, 3, {number, 0, 0}));
    const std::string first = scratch.path("100% take_098.png");
    EXPECT_EQ(files_of_clip(first).size(), 3);
    std::string reds;
    for (const std::string& frame : all_frames(first, {.sequence_fps = 10})) reds += frame[0];
    EXPECT_THAT(reds, ElementsAre(98, 99, 100));
    EXPECT_EQ(Clip(first, {.sequence_fps = 10}).info().length, 300ms);
    EXPECT_EQ(all_frames(first).size(), 1);
    EXPECT_EQ(play_range(Clip(first).info(), loop).mode, hold);
}

TEST(Clip, AFileThatCannotBePlayedIsNamedWithTheCause) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    const auto refusal = [](const std::string& file) { return error_from([&] { Clip{file}; }); };
    EXPECT_THAT(refusal(scratch.path("gone.mp4")), HasSubstr("gone.mp4: No such file"));
    EXPECT_THAT(refusal(scratch.write("empty.mp4", "")), HasSubstr("empty.mp4: the file is empty"));
    EXPECT_THAT(refusal(scratch.write("junk.mp4", std::string(9000, '\x93'))), HasSubstr("junk.mp4: not a video"));
    EXPECT_THAT(refusal(ffmpeg("-f lavfi -i sine=d=0.1", scratch.path("a.wav"))), HasSubstr("a.wav: it has no video"));
    for (const char* name : {"wide.mov", "wide.avi"})
        EXPECT_THAT(refusal(ffmpeg("-f lavfi -i color=s=8208x16 -frames:v 1 -c:v mjpeg", scratch.path(name))),
                    AllOf(HasSubstr(name + text(": 8208x16")), HasSubstr("limit")));

    const std::string file = ffmpeg(moving + "-c:v hap", scratch.path("gst:a ! \"b\" 100% #é?.mov"));
    EXPECT_THAT(error_from([&] { play_range(Clip(file).info(), loop, 2s); }), HasSubstr("the clip lasts 1.67 s"));
    std::string bytes = contents(file);
    bytes.replace(bytes.rfind("Hap1"), 4, "Zq9x");
    EXPECT_THAT(refusal(scratch.write("odd.mov", bytes)), AllOf(HasSubstr("odd.mov: "), HasSubstr("codec, Zq9x")));
}

TEST(Clip, DamageAnywhereIsAnErrorOrIsPassedOver) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    std::minstd_rand random(2);
    for (const char* codec : {"mjpeg", "hap -chunks 2"}) {
        const std::string whole =
            contents(ffmpeg(text("-f lavfi -i testsrc2=s=32x32 -frames:v 4 -c:v ", codec), scratch.path("a.avi")));
        const std::size_t movie = whole.find("movi");
        for (int trial = 0; trial < 100; ++trial) {
            std::string bytes = whole.substr(0, whole.size() - random() % 300);
            for (int i = 0; i < 4; ++i) bytes[movie + random() % (bytes.size() - movie)] = static_cast<char>(random());
            EXPECT_THAT(error_from([&] { EXPECT_LE(all_frames(scratch.write("bad.avi", bytes)).size(), 8); }),
                        testing::AnyOf("no error", HasSubstr("bad.avi: ")));
        }
    }
}

TEST(Hap, QAlphaHasASecondTexture) {
    using namespace std::string_literals;
    const std::string bytes = "\x20\0\0\x0D"s + "\x10\0\0\xAF"s + std::string(16, 'c') + "\x08\0\0\xA1"s + "aaaaaaaa";
    VideoFrame packed{.size = {3, 2}, .layout = PixelLayout::hap};
    packed.planes[0] = {reinterpret_cast<const std::uint8_t*>(bytes.data()), std::ssize(bytes)};
    const VideoFrame frame = unpack_hap(packed);
    EXPECT_EQ(frame.layout, PixelLayout::ycocg_dxt5);
    ASSERT_EQ(frame.plane_count, 2);
    EXPECT_EQ(bytes_of(frame), std::string(16, 'c'));
    EXPECT_EQ(frame.planes[1].data[7], 'a');
    packed.size = {5, 2};
    EXPECT_THAT(error_from([&] { unpack_hap(packed); }), HasSubstr("damaged"));
}

TEST(ClipPlayer, SkipsToAPlayheadThatIsFarAheadAndCanBeClosedAtAnyTime) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    const Clip clip(ffmpeg(moving + "-c:v libx264", scratch.path("a.mp4")));
    ClipPlayer player(clip.opener(), play_range(clip.info(), loop));
    for (const Duration travel : {Duration(0s), Duration(100ms), Duration(1000h)}) {
        const TimedFrame next = player.take(travel, true).value();
        EXPECT_TRUE(next.start <= travel + stamp_rounding && travel < next.end) << to_seconds(travel);
    }
    player.jump(500ms);
    EXPECT_NEAR(to_seconds(player.take(500ms, true).value().start), 15 / fps, 0.035);
}

TEST(ClipSource, IsUprightWithSquarePixelsAndLoopsOnItsBeatAsFootageDoes) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    const std::string flat =
        ffmpeg("-f lavfi -i color=s=32x32:r=50,drawbox=w=16:h=16:c=white:t=fill,setsar=2 -frames:v 3",
               scratch.path("flat.mp4"));
    const std::string file = ffmpeg("-i IN -c copy -metadata:s:v rotate=90", scratch.path("turned.mp4"), flat);
    const Frame first = FootageReader(file).next().value();
    EXPECT_EQ(first.size, (Size{32, 64}));
    const Vec2 light = centre_of_light(first).value();
    EXPECT_NEAR(light.x, 8, 1);
    EXPECT_NEAR(light.y, 48, 1);

    const std::unique_ptr<Source> source = open_clip_source(file, {});
    std::vector<Frame> frames;
    ASSERT_TRUE(eventually([&] {
        if (std::optional<Frame> frame = source->next()) frames.push_back(*frame);
        return frames.size() == 12;
    }));
    for (std::size_t i = 1; i < frames.size(); ++i) {
        const Duration gap = frames[i].exposure - frames[i - 1].exposure;
        EXPECT_TRUE(gap > 250ms || (gap > 0ms && gap % 20ms == 0ms)) << to_ms(gap);
        EXPECT_EQ(frames[i].size, first.size);
    }
}

}  // namespace
}  // namespace followspot::test
