#include "media/jpeg.h"

#include <gmock/gmock.h>
#include <turbojpeg.h>

#include <cstdlib>
#include <random>

#include "media/jpeg_decoder.h"
#include "media/jpeg_stream.h"
#include "tests/support/files.h"
#include "world/view.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

/// Slopes of colour with noise, and a corner of nothing but noise, whose blocks are full.
Frame scene(Size size, unsigned seed = 1) {
    std::minstd_rand random(seed);
    std::vector<std::uint8_t> pixels;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            for (const int slope : {200 * x / size.width, 200 * y / size.height, 100})
                pixels.push_back(x < 24 && y < 24 ? random() : slope + random() % 16);
        }
    }
    return make_frame(size, 3, std::move(pixels));
}

struct Encoding {
    int sampling = TJSAMP_422;
    int quality = 85;
    const char* variable = nullptr;  ///< The library takes its other options from the environment.
    const char* value = "1";
};

std::string encoded(const Frame& picture, const Encoding& how = {}) {
    // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment.
    if (how.variable != nullptr) setenv(how.variable, how.value, 1);
    const std::unique_ptr<void, decltype(&tjDestroy)> codec(tjInitCompress(), tjDestroy);
    std::string jpeg(tjBufSize(picture.size.width, picture.size.height, how.sampling), '\0');
    auto* bytes = reinterpret_cast<unsigned char*>(jpeg.data());
    unsigned long size = jpeg.size();
    EXPECT_EQ(tjCompress2(codec.get(), picture.row(0), picture.size.width, 0, picture.size.height, TJPF_RGB, &bytes,
                          &size, how.sampling, how.quality, TJFLAG_NOREALLOC),
              0);
    if (how.variable != nullptr) unsetenv(how.variable);
    // NOLINTEND(concurrency-mt-unsafe)
    return jpeg.substr(0, size);
}

/// As most USB cameras send it.
std::string without_tables(std::string jpeg) {
    for (std::size_t at = jpeg.find("\xFF\xC4"); at < jpeg.find("\xFF\xDA"); at = jpeg.find("\xFF\xC4"))
        jpeg.erase(at, 2 + static_cast<std::uint8_t>(jpeg[at + 3]));
    return jpeg;
}

Frame decode(JpegDecoder& decoder, const std::string& jpeg, const ImageNeed& need = {}) {
    return decoder.decode(std::make_shared<const std::string>(jpeg), need);
}

bool same_pixels(const Frame& a, const Frame& b) {
    if (a.size != b.size || a.channels != b.channels) return false;
    for (int y = 0; y < a.size.height; ++y) {
        if (!std::equal(a.row(y), a.row(y) + a.size.width * a.channels, b.row(y))) return false;
    }
    return true;
}

TEST(JpegDecoder, BandsGiveExactlyThePixelsOfOneDecode) {
    JpegDecoder alone(0), crew(5);
    const Frame picture = scene({650, 421});
    const ImageNeed quarter{.needs = {{{160, 160}}}};
    for (const int sampling : {TJSAMP_422, TJSAMP_420, TJSAMP_444, TJSAMP_440, TJSAMP_411, TJSAMP_GRAY}) {
        for (const Encoding& how :
             {Encoding{sampling, 20}, Encoding{sampling, 100}, Encoding{sampling, 80, "TJ_OPTIMIZE"},
              Encoding{sampling, 80, "TJ_RESTART"}, Encoding{sampling, 80, "TJ_RESTART", "7B"},
              Encoding{sampling, 80, "TJ_RESTART", "500B"}, Encoding{sampling, 80, "TJ_PROGRESSIVE"}}) {
            SCOPED_TRACE(text(sampling, " ", how.quality, " ", how.variable != nullptr ? how.variable : "", how.value));
            const std::string jpeg = encoded(picture, how);
            const Frame whole = decode_jpeg(jpeg);
            EXPECT_TRUE(same_pixels(decode(alone, jpeg), whole));
            EXPECT_TRUE(same_pixels(decode(crew, jpeg), whole));
            EXPECT_TRUE(same_pixels(picture_of(decode(crew, jpeg, quarter)), picture_of(decode(alone, jpeg, quarter))));
        }
    }
}

TEST(JpegDecoder, TakesFramesWithoutTablesOrWithPadding) {
    const std::string jpeg = encoded(scene({640, 360})), body = jpeg.substr(0, jpeg.size() - 2);
    for (const int helpers : {0, 3}) {
        JpegDecoder decoder(helpers);
        for (const std::string& habit : {without_tables(jpeg), body + "abc\xFF\xD9", jpeg + std::string(5000, 'x'),
                                         body + std::string(700, '\0') + "\xFF\xD9", body})
            EXPECT_TRUE(same_pixels(decode(decoder, habit), decode_jpeg(jpeg)));
    }
}

TEST(JpegDecoder, RefusesAFrameThatIsCutOrHasLostAPacket) {
    for (const Encoding& how : {Encoding(), Encoding{.variable = "TJ_RESTART"}}) {
        const std::string jpeg = encoded(scene({640, 360}), how);
        for (const int helpers : {0, 3}) {
            JpegDecoder decoder(helpers);
            for (std::size_t place = 0; place + 1100 < jpeg.size(); place += 2999) {
                for (const std::string& bad :
                     {jpeg.substr(0, place), std::string(jpeg).erase(place, 1024), jpeg.substr(0, place) + "\xFF\xD9"})
                    EXPECT_THAT(error_from([&] { decode(decoder, bad); }), HasSubstr("damaged")) << place;
            }
            EXPECT_TRUE(same_pixels(decode(decoder, jpeg), decode_jpeg(jpeg)));
        }
    }
}

TEST(JpegDecoder, AnyChangedBytesGiveAPictureOrAnError) {
    std::minstd_rand random(2);
    JpegDecoder decoder(2);
    int refused = 0;
    for (const Encoding& how : {Encoding{TJSAMP_420, 40}, Encoding{TJSAMP_422, 40, "TJ_RESTART", "9B"}}) {
        const std::string jpeg = encoded(scene({384, 264}), how);
        for (int trial = 0; trial < 400; ++trial) {
            std::string bad = jpeg;
            bad[random() % (trial % 2 == 0 ? 640 : bad.size())] = static_cast<char>(random());
            try {
                EXPECT_TRUE(in_full_detail(decode(decoder, bad, {{0, 0.2F, 1, 0.9F}})).pixels);
            } catch (const Error&) {
                ++refused;
            }
        }
    }
    EXPECT_GT(refused, 100);
}

TEST(JpegDecoder, ShrinksOnlyAsFarAsEveryObserverAllows) {
    constexpr Size full_hd{1920, 1080};
    const DetailNeed small{{416, 416}};
    EXPECT_EQ(shrink_for({.needs = {small}}, full_hd), 4);
    EXPECT_EQ(shrink_for({.needs = {{{416, 416}, true}}}, full_hd), 2);
    EXPECT_EQ(shrink_for({.needs = {small, {{640, 640}}}}, full_hd), 2);
    EXPECT_EQ(shrink_for({.area = {0.25, 0.25, 0.75, 0.75}, .needs = {small}}, full_hd), 2);
    EXPECT_EQ(shrink_for({.needs = {{{448, 256}, true}}}, full_hd), 4);
    EXPECT_EQ(shrink_for({.sideways = true, .needs = {{{448, 256}, true}}}, full_hd), 2);
    EXPECT_EQ(shrink_for({.needs = {small, {}}}, full_hd), 1);
    EXPECT_EQ(shrink_for({}, full_hd), 1);
}

TEST(JpegDecoder, AReducedFrameKeepsItsCoordinatesAndItsDetailInAnyView) {
    constexpr Size size{650, 421};
    std::vector<std::uint8_t> pixels(std::size_t{3} * size.width * size.height);
    for (long y = 190; y < 221; ++y) std::fill_n(pixels.begin() + 3 * (y * size.width + 301), 3 * 30, 255);
    const std::string jpeg = encoded(make_frame(size, 3, pixels), {TJSAMP_420, 95});
    JpegDecoder decoder(2);
    std::minstd_rand random(3);
    const auto share = [&] { return static_cast<float>(random() % 400) / 1000; };
    for (int trial = 0; trial < 48; ++trial) {
        const View view{trial % 4, trial % 8 >= 4, {share(), share(), 1 - share(), 1 - share()}};
        const int side = 20 << trial % 6;
        const Frame frame = decode(decoder, jpeg, {view.crop, trial % 2 == 1, {{{side, side}}}});
        const Frame seen = apply_view(view, frame), expected = apply_view(view, decode_jpeg(jpeg));
        EXPECT_TRUE(same_view(seen, expected));
        EXPECT_TRUE(same_pixels(in_full_detail(seen), expected));
        const Vec2 centre =
            (seen.reduced ? seen.reduced->to_frame : Affine())(centre_of_light(picture_of(seen)).value());
        EXPECT_LT((centre - centre_of_light(expected).value()).length(), 0.5) << trial;
        EXPECT_TRUE(side > 40 || seen.reduced);
        // The view may have changed while the frame was being decoded.
        EXPECT_TRUE(same_pixels(in_full_detail(apply_view({}, frame)), decode_jpeg(jpeg)));
    }
}

TEST(PixelPool, ABufferIsUsedAgainOnlyWhenNobodyHoldsIt) {
    JpegDecoder decoder(0);
    const std::string first = encoded(scene({64, 48}, 1)), second = encoded(scene({64, 48}, 2));
    const Frame held = decode(decoder, first);
    const std::uint8_t* spare = decode(decoder, second).pixels.get();
    for (int i = 0; i < 5; ++i) EXPECT_EQ(decode(decoder, second).pixels.get(), spare);
    EXPECT_TRUE(same_pixels(held, decode_jpeg(first)));
}

TEST(PixelPool, AFrameIsDecodedIntoWhatAnObserverLendsWhileItHasAny) {
    PixelPool::Buffer lent = PixelPool().take(std::size_t{64} * 48 * 3);
    const std::uint8_t* place = lent.get();
    const ImageNeed need{.needs = {{}, {.lend = [&](std::size_t) { return std::move(lent); }}}};
    JpegDecoder decoder(0);
    const std::string jpeg = encoded(scene({64, 48}, 1));
    const Frame first = decode(decoder, jpeg, need), second = decode(decoder, jpeg, need);
    EXPECT_EQ(first.pixels.get(), place);
    EXPECT_NE(second.pixels.get(), place);
    EXPECT_TRUE(same_pixels(first, second));
}

TEST(JpegStream, FindsEachFrameWithItsLastByteHoweverTheBytesCome) {
    const std::string plain = encoded(scene({32, 32})),
                      restarted = encoded(scene({48, 48}), {.variable = "TJ_RESTART"});
    const std::string with_thumbnail = text("\xFF\xD8\xFF\xE1", static_cast<char>((plain.size() + 2) >> 8),
                                            static_cast<char>(plain.size() + 2), plain, restarted.substr(2));
    const std::vector<std::string> frames{plain, with_thumbnail, plain.substr(0, plain.size() - 50) + "\r\n--x\r\n\r\n",
                                          restarted};
    std::string bytes = plain.substr(700);
    for (std::size_t i = 0; i < frames.size(); ++i) bytes += (i < 3 ? "\r\n--x\r\n\r\n" : "") + frames[i];
    for (const std::size_t piece : {1, 2, 3, 100, 100000}) {
        JpegStream stream;
        std::vector<std::string> found;
        for (std::size_t place = 0; place < bytes.size(); place += piece) {
            for (const JpegStream::Picture& picture : stream.add(std::string_view(bytes).substr(place, piece), {}))
                found.push_back(picture.jpeg);
        }
        EXPECT_EQ(found, frames) << piece;
    }
}

}  // namespace
}  // namespace followspot::test
