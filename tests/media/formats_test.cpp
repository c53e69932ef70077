// What cameras send, and the ways in which it comes.

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <poll.h>

#include <thread>

#include "core/descriptor.h"
#include "media/gst_support.h"
#include "media/jpeg.h"
#include "media/mjpeg_file.h"
#include "media/packet_decoder.h"
#include "media/video_source.h"
#include "tests/support/files.h"
#include "world/view.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Frame next_of(Source& source) {
    std::optional<Frame> frame;
    EXPECT_TRUE(eventually([&] { return (frame = source.next()).has_value(); }));
    return frame.value();
}

std::vector<int> middle_of(const Frame& frame) {
    const std::uint8_t* pixel = pixel_at(frame, {0.5, 0.5});
    return {pixel, pixel + frame.channels};
}

std::string grey_jpeg(int level) {
    return encode_jpeg(make_frame({64, 48}, 1, std::vector<std::uint8_t>(std::size_t{64} * 48, level)), 100);
}

/// A network camera on loopback, which sends what it is told to, when it is told to.
class HttpCamera {
public:
    explicit HttpCamera(std::string content_type) : content_type_(std::move(content_type)) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
        for (const char* proxy : {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"}) unsetenv(proxy);
        socklen_t length = sizeof address_;
        auto* address = reinterpret_cast<sockaddr*>(&address_);
        EXPECT_EQ(bind(listener_.get(), address, length), 0);
        EXPECT_EQ(listen(listener_.get(), 4), 0);
        getsockname(listener_.get(), address, &length);
        thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    }

    std::string url() const { return text("http://127.0.0.1:", ntohs(address_.sin_port), "/video"); }

    void send(const std::string& bytes) {
        waiting_.with([&](std::string& waiting) { waiting += bytes; });
    }

    void hang_up() {
        hanging_up_ = true;
        EXPECT_TRUE(eventually([&] { return !hanging_up_; }));
    }

private:
    void serve(const std::stop_token& stop) {
        std::unique_ptr<Descriptor> client;
        const auto write = [&](const std::string& bytes) {
            ::send(client->get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        };
        while (!stop.stop_requested()) {
            if (pollfd knock{listener_.get(), POLLIN, 0}; poll(&knock, 1, 2) > 0) {
                client = std::make_unique<Descriptor>(accept(listener_.get(), nullptr, nullptr));
                std::array<char, 2048> request{};
                recv(client->get(), request.data(), request.size(), 0);
                write("HTTP/1.0 200 OK\r\n" + content_type_ + "\r\n\r\n");
            }
            if (hanging_up_) {
                client.reset();
                hanging_up_ = false;
            }
            if (client) write(waiting_.with([](std::string& waiting) { return std::exchange(waiting, {}); }));
        }
    }

    std::string content_type_;
    Descriptor listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    Guarded<std::string> waiting_;
    std::atomic<bool> hanging_up_ = false;
    std::jthread thread_;
};

TEST(HttpCamera, EachFrameComesWithoutWaitingForTheNextWhateverTheBoundary) {
    const std::string length = text("Content-Length: ", grey_jpeg(0).size(), "\r\n");
    const std::vector<std::pair<std::string, std::string>> makes{
        {"Content-Type: multipart/x-mixed-replace; boundary=frame", "--frame\r\nContent-Type: image/jpeg\r\n\r\n"},
        {"Content-type: multipart/x-mixed-replace;boundary=--b",
         "\r\n--b\r\nContent-type: image/jpeg\r\n" + length + "\r\n"},
        {"content-type: Multipart/Mixed; boundary=\"x\"", "other\n\n"},
        {"Content-Type: video/x-motion-jpeg", ""}};
    for (const auto& [content_type, boundary] : makes) {
        HttpCamera camera(content_type);
        camera.send(boundary + grey_jpeg(10));
        Messages messages;
        const std::unique_ptr<Source> source = open_video({camera.url()}, messages.notify());
        EXPECT_THAT(middle_of(next_of(*source)), ElementsAre(10));
        camera.send(boundary + grey_jpeg(20));
        EXPECT_THAT(middle_of(next_of(*source)), ElementsAre(20));
        EXPECT_EQ(source->status().format, "MJPEG");
    }
}

TEST(HttpCamera, DamagedAndStaleFramesAreCountedAndALostConnectionIsMadeAgain) {
    const auto part = [](const std::string& jpeg) { return "--b\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg + "\r\n"; };
    HttpCamera camera("Content-Type: multipart/x-mixed-replace; boundary=b");
    camera.send(part(grey_jpeg(10)));
    Messages messages;
    const std::unique_ptr<Source> source = open_video({camera.url()}, messages.notify());
    next_of(*source);
    camera.send(part(grey_jpeg(20)));
    next_of(*source);

    const std::string cut = grey_jpeg(30).substr(0, grey_jpeg(30).size() - 20) + "\xFF\xD9";
    camera.send(part(cut));
    EXPECT_TRUE(eventually([&] { return !source->next() && source->status().damaged_frames == 1; }));
    EXPECT_THAT(messages.all.copy(), HasSubstr("a frame was skipped: a damaged JPEG"));

    // A frame that reached the decoder would be counted as damaged.
    EXPECT_TRUE(eventually([&] {
        const SourceStatus before = source->status();
        camera.send(part(cut) + part(cut) + part(grey_jpeg(40)));
        std::this_thread::sleep_for(50ms);
        EXPECT_THAT(middle_of(next_of(*source)), ElementsAre(40));
        const SourceStatus after = source->status();
        return after.stale_frames == before.stale_frames + 2 && after.damaged_frames == before.damaged_frames;
    }));

    camera.hang_up();
    camera.send(part(grey_jpeg(50)));
    EXPECT_THAT(middle_of(next_of(*source)), ElementsAre(50));
}

void run_to_end(const std::string& description) {
    const GstOwner<GstElement> pipeline = parse_pipeline(description);
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    const MiniOwner<GstMessage> end(
        gst_bus_timed_pop_filtered(GstOwner<GstBus>(gst_element_get_bus(pipeline.get())).get(), 60 * GST_SECOND,
                                   static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
    EXPECT_TRUE(end && GST_MESSAGE_TYPE(end.get()) == GST_MESSAGE_EOS);
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
}

TEST(MjpegFile, ALoopLastsAsLongAsAllItsFrames) {
    constexpr int count = 6;
    const Scratch scratch;
    for (int i = 0; i < count; ++i) scratch.write(text(i, ".jpg"), grey_jpeg(10 * i));
    const std::string file = scratch.path("clip.avi");
    run_to_end(
        text("multifilesrc location=", scratch.path("%d.jpg"),
             " caps=image/jpeg,framerate=60/1 ! jpegdec ! jpegenc quality=100 ! avimux ! filesink location=", file));
    EXPECT_TRUE(is_mjpeg_avi(file));
    EXPECT_FALSE(is_mjpeg_avi(scratch.path("0.jpg")));

    Messages messages;
    const std::unique_ptr<Source> source = open_video({file}, messages.notify());
    // However many a busy machine drops, each frame is at its own place in the loop.
    Frame last = next_of(*source);
    int in_step = 0;
    for (int i = 0; i < 5 * count; ++i) {
        Frame frame = next_of(*source);
        // One that was held up for seconds is stamped with its arrival.
        while (frame.exposure - last.exposure > 1s) last = std::exchange(frame, next_of(*source));
        const double steps = 60 * to_seconds(frame.exposure - last.exposure);
        in_step += std::abs(std::remainder(steps - (middle_of(frame)[0] - middle_of(last)[0]) / 10.0, count)) < 0.01;
        last = frame;
    }
    EXPECT_EQ(in_step, 5 * count);
}

TEST(MjpegFile, OneWithSoundOrInFieldsPlays) {
    const Scratch scratch;
    const std::string file = scratch.path("clip.avi");
    run_to_end("audiotestsrc num-buffers=9 ! avimux name=mux ! filesink location=" + file +
               " videotestsrc num-buffers=6 ! video/x-raw,width=64,height=48 ! jpegenc ! mux.");
    EXPECT_TRUE(is_mjpeg_avi(file));
    Messages messages;
    const std::unique_ptr<Source> source = open_video({file}, messages.notify());
    for (int i = 0; i < 15; ++i) EXPECT_EQ(next_of(*source).size, (Size{64, 48}));

    const Packet fields{.jpeg = std::make_shared<const std::string>(grey_jpeg(70) + grey_jpeg(70)), .size = {64, 96}};
    const Frame frame = PacketDecoder().decode(fields, {});
    EXPECT_EQ(frame.size, fields.size);
    EXPECT_EQ(frame.row(95)[63], 70);
}

TEST(RawFormats, ColourComesAsRgbWhateverItsLayout) {
    for (const char* format : {"YUY2", "NV12", "UYVY", "BGRx", "RGB", "I420"}) {
        const std::unique_ptr<Source> source = open_video(
            {text("gst:videotestsrc is-live=true pattern=red ! video/x-raw,width=62,height=48,format=", format)}, {});
        const std::vector<int> pixel = middle_of(next_of(*source));
        EXPECT_THAT(pixel, ElementsAre(testing::Gt(245), testing::Lt(10), testing::Lt(10))) << format;
    }
}

TEST(RawFormats, ASmallNetworkGetsASmallPictureOfTheSamePlaces) {
    for (const char* format : {"YUY2", "NV12", "UYVY", "BGRx", "I420"}) {
        const std::unique_ptr<Source> source = open_video(
            {text("gst:videotestsrc is-live=true pattern=ball ! video/x-raw,width=642,height=482,format=", format)},
            {});
        source->set_need({.needs = {{{160, 160}}}});
        next_of(*source);  // The first was decoded as the source opened.
        const Frame frame = next_of(*source), whole = in_full_detail(frame);
        ASSERT_EQ(picture_of(frame).size, (Size{160, 120})) << format;
        ASSERT_EQ(whole.size, (Size{642, 482})) << format;
        const Vec2 ball = frame.reduced->to_frame(centre_of_light(picture_of(frame)).value());
        EXPECT_LT((ball - centre_of_light(whole).value()).length(), 1) << format;
    }
}

/// The mean difference between a frame as its YUV layout reads it, and as GStreamer converts it.
double yuv_error(const Frame& frame) {
    const YuvPicture& yuv = *yuv_of(frame);
    const Frame whole = in_full_detail(frame);
    double sum = 0;
    for (int y = 0; y < whole.size.height; ++y) {
        for (int x = 0; x < whole.size.width; ++x) {
            const std::uint8_t* expected = whole.row(y) + 3L * x;
            for (const int level : yuv.layout.rgb_at(yuv.bytes.get(), x, y)) sum += std::abs(level - *expected++);
        }
    }
    return sum / 3 / whole.size.width / whole.size.height;
}

TEST(RawFormats, AnObserverThatTakesYuvReadsTheSamePictureThroughEveryView) {
    for (const char* format : {"YUY2", "UYVY,colorimetry=bt709", "NV12,colorimetry=1:4:0:0", "I420"}) {
        const std::unique_ptr<Source> source = open_video(
            {text("gst:videotestsrc is-live=true pattern=smpte75 ! video/x-raw,width=642,height=482,format=", format)},
            {});
        next_of(*source);
        for (const Size input : {Size(), Size{160, 160}}) {
            source->set_need({.needs = {{.input = input, .takes_yuv = true}}});
            const Frame frame = next_of(*source);
            const YuvPicture& yuv = *yuv_of(frame);
            // The test source paints its bars for the usual range, even when it says that the range is full.
            if (yuv.layout.black > 0) {
                const auto lit = testing::AllOf(testing::Ge(189), testing::Le(193));
                const auto dark = testing::Le(2);
                EXPECT_THAT(yuv.layout.rgb_at(yuv.bytes.get(), 140, 100), ElementsAre(lit, lit, dark)) << format;
                EXPECT_THAT(yuv.layout.rgb_at(yuv.bytes.get(), 410, 100), ElementsAre(lit, dark, lit)) << format;
            }
            for (int turns = 0; turns < 8; ++turns) {
                const Frame seen = apply_view({turns % 4, turns > 3, {0.11, 0.2, 0.9, 0.73}}, frame);
                ASSERT_NE(yuv_of(seen), nullptr) << format;
                // GStreamer rounds down, and blends the colours at the edges of the bars.
                EXPECT_LT(yuv_error(seen), 3) << format << ", " << turns;
                EXPECT_EQ(picture_of(seen).size, seen.reduced->size);
            }
        }
        source->set_need({});
        EXPECT_EQ(yuv_of(next_of(*source)), nullptr);
    }
}

/// A source of one frame with these bytes.
Frame frame_from(const Scratch& scratch, const std::string& bytes, const std::string& caps) {
    return next_of(*open_video({text("gst:multifilesrc loop=true location=", scratch.write("frame", bytes),
                                     " caps=", caps, ",width=8,height=8,framerate=30/1")},
                               {}));
}

TEST(RawFormats, EachBayerPatternGivesItsColours) {
    const Scratch scratch;
    for (const std::string pattern : {"rggb", "bggr", "grbg", "gbrg"}) {
        std::string cells, deep_cells;
        for (int i = 0; i < 64; ++i) {
            const char colour = pattern[i / 8 % 2 * 2 + i % 2];
            const int value = colour == 'r' ? 200 : colour == 'g' ? 100 : 50;
            cells += static_cast<char>(value);
            deep_cells += {static_cast<char>(value << 4 | 1), static_cast<char>(value >> 4)};
        }
        EXPECT_THAT(middle_of(frame_from(scratch, cells, "video/x-bayer,format=" + pattern)),
                    ElementsAre(200, 100, 50));
        EXPECT_THAT(middle_of(frame_from(scratch, deep_cells, "video/x-bayer,format=" + pattern + "12le")),
                    ElementsAre(200, 100, 50));
    }
}

TEST(RawFormats, SixteenBitGreyIsAsBrightWhereverItsBitsLie) {
    const Scratch scratch;
    for (const int word : {200 << 2 | 1, 200 << 4 | 3, 200 << 6 | 1, 200 << 8 | 0x10, 200 << 8 | 0x11}) {
        std::string little, big;
        for (int i = 0; i < 64; ++i) {
            little += {static_cast<char>(word), static_cast<char>(word >> 8)};
            big += {static_cast<char>(word >> 8), static_cast<char>(word)};
        }
        EXPECT_THAT(middle_of(frame_from(scratch, little, "video/x-raw,format=GRAY16_LE")), ElementsAre(200));
        EXPECT_THAT(middle_of(frame_from(scratch, big, "video/x-raw,format=GRAY16_BE")), ElementsAre(200));
    }
}

TEST(RawFormats, AFrameThatIsCutIsRefused) {
    gst_init(nullptr, nullptr);
    for (const std::string format : {"YUY2", "GRAY8", "GRAY16_LE", "rggb"}) {
        const MiniOwner<GstCaps> caps(gst_caps_from_string(
            text(format == "rggb" ? "video/x-bayer" : "video/x-raw", ",width=8,height=8,format=", format).c_str()));
        const MiniOwner<GstBuffer> buffer(gst_buffer_new_allocate(nullptr, 60, nullptr));
        const Packet packet{.raw = MiniOwner<GstSample>(gst_sample_new(buffer.get(), caps.get(), nullptr, nullptr)),
                            .format = format,
                            .size = {8, 8}};
        EXPECT_THAT(error_from([&] { PacketDecoder().decode(packet, {}); }), HasSubstr("cut short"));
    }
}

TEST(LiveSource, NeverGetsAHardwareDecoder) {
    static std::atomic<int> made = 0;
    const auto set_up_class = [](gpointer type, gpointer /*data*/) {
        static GstStaticPadTemplate in =
            GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS("video/x-vp8"));
        gst_element_class_add_static_pad_template(static_cast<GstElementClass*>(type), &in);
        gst_element_class_set_static_metadata(static_cast<GstElementClass*>(type), "GPU decoder",
                                              "Codec/Decoder/Video/Hardware", "For tests", "Followspot");
    };
    gst_init(nullptr, nullptr);
    gst_element_register(
        nullptr, "gpudecoder", GST_RANK_PRIMARY + 1,
        g_type_register_static_simple(GST_TYPE_ELEMENT, "GpuDecoder", sizeof(GstElementClass), set_up_class,
                                      sizeof(GstElement), [](GTypeInstance*, gpointer) { ++made; }, {}));
    const std::string camera =
        "videotestsrc is-live=true num-buffers=3 ! video/x-raw,width=64,height=48 ! vp8enc deadline=1";
    EXPECT_EQ(next_of(*open_video({"gst:" + camera}, {})).size, (Size{64, 48}));
    EXPECT_EQ(made, 0);
    run_to_end(camera + " ! decodebin ! fakesink");
    EXPECT_GT(made, 0) << "left to itself, GStreamer prefers it";
}

}  // namespace
}  // namespace followspot::test
