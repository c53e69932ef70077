#include "app/cli/run_preview.h"
#include "media/still.h"
#include "tests/render/shader/bench.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

class Preview : public testing::Test {
protected:
    Frame preview(const std::string& content, PreviewOptions options) const {
        options.shader = scratch.write("test.fs", content);
        options.output = scratch.path("out.png");
        run_preview(options);
        return read_rgba_image(options.output);
    }

    Scratch scratch;
};

const std::string filter = R"(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "gain", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1}]}*/
    void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) * gain; })";

TEST_F(Preview, AFilterGetsTheImageAtItsOwnSizeOrElseATestPicture) {
    write_png(scratch.path("in.png"), make_frame({1, 2}, 3, {200, 100, 0, 0, 0, 50}));
    const Frame filtered = preview(filter, {.image = scratch.path("in.png"), .values = {"gain=0.4"}});
    ASSERT_EQ(filtered.size, (Size{1, 2}));
    EXPECT_THAT(rgba_at(filtered, 0, 0), is_rgba(80, 40, 0, 102));
    const Frame stand_in = preview(filter, {.size = "64x36"});
    EXPECT_NE(rgba_at(stand_in, 2, 2), rgba_at(stand_in, 40, 20));
}

TEST_F(Preview, TheLastFrameIsAtTheTimeAskedFor) {
    const std::string clock =
        "/*{}*/ void main() { gl_FragColor = vec4(TIME / 5.0, float(FRAMEINDEX) / 255.0, 0, 1); }";
    EXPECT_THAT(rgba_at(preview(clock, {.size = "2x2", .time_s = 2}), 0, 0), is_rgba(102, 0, 0));
    EXPECT_THAT(rgba_at(preview(clock, {.size = "2x2", .time_s = 2, .frames = 31}), 0, 0), is_rgba(102, 30, 0));
}

TEST_F(Preview, AWrongOptionIsNamedAndNothingIsWritten) {
    EXPECT_THAT(error_from([&] { preview(filter, {.values = {"gain=2"}}); }), HasSubstr("gain: '2' is not a number"));
    EXPECT_THAT(error_from([&] { preview(filter, {.values = {"gain"}}); }), HasSubstr("NAME=VALUE"));
    EXPECT_THAT(error_from([&] { preview(filter, {.size = "9000x1"}); }), HasSubstr("--size"));
    EXPECT_THAT(error_from([&] { preview(filter, {.image = "gone.png"}); }), HasSubstr("gone.png"));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("out.png")));
}

TEST_F(Preview, GivesUpOnAShaderThatNeverEnds) {
    if (!make_headless_gl()->draws_in_software()) GTEST_SKIP() << "it would hang a real GPU";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const std::string endless =
        "/*{}*/ void main() { float x = gl_FragCoord.x; while (x > TIME - 9.0) x = sin(x); gl_FragColor = vec4(x); }";
    EXPECT_EXIT(preview(endless, {.size = "4000x4000", .timeout_s = 0.5}), testing::ExitedWithCode(1),
                "test.fs: a frame has not ended");
}

}  // namespace
}  // namespace followspot::test
