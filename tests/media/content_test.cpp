#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "media/content/typeface.h"
#include "media/jpeg.h"
#include "media/still.h"
#include "tests/support/ffmpeg.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int> bytes_of(const Frame& picture) {
    return {picture.row(0), picture.row(picture.size.height)};
}

TEST(Still, KeepsStraightAlphaAndIsOpaqueWithout) {
    const Scratch scratch;
    write_png(scratch.path("a.png"), make_frame({2, 1}, 4, {200, 100, 50, 10, 1, 2, 3, 0}));
    EXPECT_THAT(bytes_of(read_rgba_image(scratch.path("a.png"))), ElementsAre(200, 100, 50, 10, 1, 2, 3, 0));
    write_png(scratch.path("b.png"), make_frame({1, 1}, 1, {77}));
    EXPECT_THAT(bytes_of(read_rgba_image(scratch.path("b.png"))), ElementsAre(77, 77, 77, 255));
    std::vector<std::uint8_t> red(3L * 16 * 16);
    for (std::size_t i = 0; i < red.size(); i += 3) red[i] = 255;
    scratch.write("c.jpg", encode_jpeg(make_frame({16, 16}, 3, red), 90));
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

TEST(Still, IsTurnedAsItsExifSaysAndToleratesPadding) {
    using namespace std::string_literals;
    const Scratch scratch;
    std::vector<std::uint8_t> pixels(32L * 16);
    for (long y = 0; y < 8; ++y) std::fill_n(pixels.begin() + 32 * y, 16, 255);
    std::string jpeg = encode_jpeg(make_frame({32, 16}, 1, pixels), 95);
    jpeg.insert(jpeg.find("\xFF\xDA"), 3, '\0');
    const std::string exif =
        "\xFF\xE1\0\x22"
        "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
    const Frame upright = read_rgba_image(scratch.write("a.jpg", jpeg.insert(2, exif)));
    EXPECT_EQ(upright.size, (Size{16, 32}));
    EXPECT_NEAR(centre_of_light(upright).value().x, 12, 0.5);
    EXPECT_NEAR(centre_of_light(upright).value().y, 8, 0.5);
    EXPECT_THAT(error_from([&] { read_rgba_image(scratch.write("cut.jpg", jpeg.substr(0, 100))); }),
                HasSubstr("cut.jpg: a damaged JPEG"));
}

TEST(Still, WebpAndDeepTiffKeepTheirAlpha) {
    REQUIRE_FFMPEG();
    const Scratch scratch;
    write_png(scratch.path("a.png"), make_frame({1, 1}, 4, {200, 100, 50, 128}));
    for (const auto& [name, options] : {std::pair{"a.webp", "-lossless 1"}, {"a.tif", "-pix_fmt rgba64le"}}) {
        const std::string file = ffmpeg(text("-i IN ", options), scratch.path(name), scratch.path("a.png"));
        EXPECT_THAT(bytes_of(read_rgba_image(file)),
                    testing::Pointwise(testing::DoubleNear(1), std::array{200.0, 100.0, 50.0, 128.0}));
    }
}

TEST(Still, ADrawingIsMadeAsLargeAsItIsNeeded) {
    const Scratch scratch;
    const std::string file = scratch.write(
        "a.svg",
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><rect width="2" height="2" fill="red"/></svg>)");
    const Frame drawn = read_rgba_image(file, 400);
    ASSERT_EQ(drawn.size, (Size{400, 200}));
    EXPECT_THAT(std::vector(drawn.row(9) + 796, drawn.row(9) + 804), ElementsAre(255, 0, 0, 255, 0, 0, 0, 0));
    EXPECT_THAT(error_from([&] { read_rgba_image(scratch.write("a.pdf", "%PDF-1.4")); }),
                HasSubstr("a.pdf: not a JPEG"));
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

TEST(Typeface, JoinsArabicAndSetsItFromRightToLeft) {
    Typeface face("DejaVu Sans");
    const std::vector<PlacedGlyph> joined = face.shape("ببب");
    ASSERT_EQ(joined.size(), 3);
    EXPECT_THAT((std::array{joined[0].byte, joined[1].byte, joined[2].byte}), ElementsAre(4, 2, 0));
    const std::set forms{joined[0].glyph, joined[1].glyph, joined[2].glyph, face.shape("ب").at(0).glyph};
    EXPECT_EQ(forms.size(), 4);
    EXPECT_EQ(face.shape("<b>&amp;").size(), 8) << "text is not markup";
}

TEST(Typeface, TakesEmojiInColourFromAnotherFont) {
    if (run_program({"fc-list", ":color=true"}).out.empty()) GTEST_SKIP() << "no colour font is installed";
    Typeface face("DejaVu Sans");
    const Frame apple = face.draw_glyph(face.shape("🍎").at(0).glyph, 40, {64, 64}, 4).picture;
    const std::uint8_t* middle = pixel_at(apple, {0.35, 0.4});
    EXPECT_TRUE(middle[0] > 200 && middle[2] < 128 && middle[3] == 255);
}

}  // namespace
}  // namespace followspot::test
