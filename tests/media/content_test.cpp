#include <gmock/gmock.h>

#include <numeric>
#include <set>
#include <thread>

#include "media/content/typeface.h"
#include "media/content/video_clip.h"
#include "media/gst_support.h"
#include "media/still.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int> bytes_of(const Frame& picture) {
    return {picture.row(0), picture.row(picture.size.height)};
}

/// Runs a pipeline that lacks only its file sink.
void record(const std::string& description, const std::string& file) {
    gst_init(nullptr, nullptr);
    const GstOwner<GstElement> pipeline(gst_parse_launch((description + " ! filesink name=file").c_str(), nullptr));
    const GstOwner<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline.get()), "file"));
    g_object_set(sink.get(), "location", file.c_str(), nullptr);
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    const MiniOwner<GstMessage> end(
        gst_bus_timed_pop_filtered(GstOwner<GstBus>(gst_element_get_bus(pipeline.get())).get(), 60 * GST_SECOND,
                                   static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
    ASSERT_TRUE(end && GST_MESSAGE_TYPE(end.get()) == GST_MESSAGE_EOS);
}

std::string failure_of(const std::string& file) {
    return error_from([&] {
        VideoClip clip(file);
        eventually([&] { return clip.poll().has_value(); });
    });
}

TEST(Still, KeepsStraightAlphaAndIsOpaqueWithout) {
    const Scratch scratch;
    write_png(scratch.path("a.png"), make_frame({2, 1}, 4, {200, 100, 50, 10, 1, 2, 3, 0}));
    EXPECT_THAT(bytes_of(read_rgba_image(scratch.path("a.png"))), ElementsAre(200, 100, 50, 10, 1, 2, 3, 0));
    write_png(scratch.path("b.png"), make_frame({1, 1}, 1, {77}));
    EXPECT_THAT(bytes_of(read_rgba_image(scratch.path("b.png"))), ElementsAre(77, 77, 77, 255));
    record("videotestsrc num-buffers=1 pattern=red ! video/x-raw,width=16,height=16 ! jpegenc", scratch.path("c.jpg"));
    const Frame jpeg = read_rgba_image(scratch.path("c.jpg"));
    EXPECT_TRUE(jpeg.row(15)[60] > 200 && jpeg.row(15)[62] < 50 && jpeg.row(15)[63] == 255);
}

TEST(Still, OnePastTheLimitIsRefusedByItsHeaderAlone) {
    const Scratch scratch;
    write_png(scratch.path("a.png"),
              make_frame({max_image_side + 1, 1}, 1, std::vector<std::uint8_t>(max_image_side + 1)));
    const std::string whole = contents(scratch.path("a.png"));
    const std::string cut = scratch.write("cut.png", whole.substr(0, whole.find("IDAT") + 6));
    EXPECT_THAT(error_from([&] { read_rgba_image(cut); }), HasSubstr("cut.png: 8193x1 pixels is past the limit"));
}

TEST(VideoClip, LoopsWithNoGapAndKeepsItsAlphaWhateverItIsCalled) {
    const Scratch scratch;
    const std::string file = scratch.path("gst:a ! b \"c\" 100% #é?.mov");
    record(
        "videotestsrc num-buffers=4 pattern=ball background-color=0 ! "
        "video/x-raw,format=RGBA,width=66,height=64,framerate=20/1 ! pngenc ! qtmux name=mux "
        "audiotestsrc num-buffers=8 ! audio/x-raw,format=S16LE ! mux. mux.",
        file);
    VideoClip clip(file);
    std::vector<std::vector<int>> frames;
    for (TimePoint now{1h}; frames.size() < 13; now += 50ms) {
        ASSERT_FALSE(!frames.empty() && clip.poll(now - 5ms));
        std::optional<Frame> frame;
        ASSERT_TRUE(eventually([&] {
            frame = clip.poll(now);
            return frame.has_value();
        }));
        frames.push_back(bytes_of(*frame));
    }
    EXPECT_EQ(std::set(frames.begin(), frames.end()).size(), 4);
    for (std::size_t i = 4; i < frames.size(); ++i) EXPECT_TRUE(frames[i] == frames[i - 4]) << i;
    const std::vector<int>& frame = frames[0];
    EXPECT_EQ(frame.size(), 66 * 64 * 4);
    EXPECT_EQ(frame[3], 0);
    EXPECT_THAT(frame, testing::Contains(255));
}

TEST(VideoClip, OneThatIsNoLongerPolledCanBeClosed) {
    const Scratch scratch;
    record("videotestsrc num-buffers=3 ! video/x-raw,width=32,height=32 ! jpegenc ! qtmux", scratch.path("a.mov"));
    for (const Duration rest : {0ms, 700ms}) {
        VideoClip clip(scratch.path("a.mov"));
        EXPECT_TRUE(eventually([&] { return clip.poll().has_value(); }));
        std::this_thread::sleep_for(rest);  // Its queues fill.
    }
}

TEST(VideoClip, AFileThatCannotBeShownIsNamed) {
    const Scratch scratch;
    EXPECT_THAT(failure_of(scratch.path("gone.mp4")), HasSubstr("gone.mp4: No such file"));
    EXPECT_THAT(failure_of(scratch.write("empty.mp4", "")), HasSubstr("empty.mp4: not a video"));
    EXPECT_THAT(failure_of(scratch.write("junk.mp4", std::string(9000, '\x93'))), HasSubstr("junk.mp4: not a video"));
    record("audiotestsrc num-buffers=4 ! wavenc", scratch.path("sound.wav"));
    EXPECT_THAT(failure_of(scratch.path("sound.wav")), HasSubstr("sound.wav: "));
    record("videotestsrc num-buffers=1 ! video/x-raw,width=8208,height=16 ! jpegenc ! qtmux", scratch.path("wide.mov"));
    EXPECT_THAT(failure_of(scratch.path("wide.mov")), AllOf(HasSubstr("wide.mov: 8208x16"), HasSubstr("limit")));
}

int ink(const Frame& picture, int left, int top, Size size) {
    int sum = 0;
    for (int y = top; y < top + size.height; ++y)
        sum = std::accumulate(picture.row(y) + left, picture.row(y) + left + size.width, sum);
    return sum / 255;
}

TEST(Typeface, SetsLinesOfEqualHeight) {
    Typeface face("monospace");
    const Frame one = face.draw("H", 40), two = face.draw("H\r\nHHH", 40, Typeface::Align::centre);
    const int width = one.size.width;
    EXPECT_GT(ink(one, 0, 0, one.size), 100);
    ASSERT_EQ(two.size, (Size{3 * width, 80}));
    EXPECT_EQ(ink(two, 0, 0, one.size), 0);
    EXPECT_EQ(ink(two, width, 0, one.size), ink(one, 0, 0, one.size));
    EXPECT_EQ(ink(two, 0, 40, one.size), ink(one, 0, 0, one.size));
}

TEST(Typeface, TakesAnyTextAndAnyName) {
    Typeface face("no such font");
    EXPECT_NE(bytes_of(face.draw("é", 30)), bytes_of(face.draw("e", 30)));
    EXPECT_EQ(face.draw("é", 30).size, face.draw("e", 30).size);
    EXPECT_EQ(bytes_of(face.draw("a\xE9", 30)), bytes_of(face.draw("a\uFFFD", 30)));
    EXPECT_EQ(face.draw("", 30).size, (Size{1, 30}));
    EXPECT_EQ(face.draw(std::string(100000, 'W'), 30).size, (Size{max_image_side, 30}));
    EXPECT_LE(face.draw(std::string(100000, '\n'), 30).size.height, max_image_side);
}

}  // namespace
}  // namespace followspot::test
