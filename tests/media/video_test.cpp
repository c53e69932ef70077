#include <gmock/gmock.h>
#include <gst/rtsp-server/rtsp-server.h>

#include <deque>
#include <thread>

#include "core/statistics.h"
#include "media/gst_support.h"
#include "media/still.h"
#include "media/video_source.h"
#include "tests/media/fake_controls.h"
#include "tests/media/flaky_camera.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// A capture thread.
struct Capture {
    explicit Capture(VideoOptions options) : source(open_video(std::move(options), messages.notify())) {}

    Messages messages;
    std::unique_ptr<Source> source;
    NewestFrame frames;
    std::jthread thread{[this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            if (std::optional<Frame> frame = source->next()) frames.put(*frame);
        }
    }};

    Frame next() const {
        frames.wait_for_newer(frames.get().number, Clock::now() + 30s);
        return frames.get();
    }
};

TEST(Video, ASlowReaderGetsTheNewestFrame) {
    const FlakyCamera camera;
    const Capture capture({FlakyCamera::source});
    EXPECT_EQ(capture.next().channels, 1);
    // A queue would put every read further behind; a busy test machine delays one now and then.
    EXPECT_TRUE(eventually([&] {
        int fresh = 0;
        for (int i = 0; i < 30; ++i) {
            std::this_thread::sleep_for(50ms);
            const std::uint32_t newest = FlakyCamera::newest_number();
            fresh += static_cast<double>(newest) - FlakyCamera::number_of(capture.frames.get()) <= 1 ? 1 : 0;
        }
        return fresh >= 27;
    }));
}

TEST(Video, AFrozenBlockedOrUnpluggedCameraIsFlaggedAndResumesUnaided) {
    const FlakyCamera camera;
    Capture capture({FlakyCamera::source});
    using enum FlakyCamera::State;
    for (const FlakyCamera::State fault : {frozen, blocked, unplugged}) {
        for (int i = 0; i < 10; ++i) capture.next();
        FlakyCamera::set(fault);
        ASSERT_TRUE(eventually([&] { return !capture.source->status().problem.empty(); }));
        const std::uint64_t last = capture.frames.get().number;
        std::this_thread::sleep_for(200ms);
        EXPECT_EQ(capture.frames.get().number, last);
        FlakyCamera::set(well);
        ASSERT_TRUE(
            eventually([&] { return capture.source->status().problem.empty() && capture.frames.get().number > last; }));
    }
    EXPECT_THAT(capture.messages.all.copy(),
                AllOf(HasSubstr("frozen"), HasSubstr("no frames"), HasSubstr("arriving again")));
}

TEST(Video, ControlsAreSetAgainAfterAReconnect) {
    const FlakyCamera camera;
    Guarded<FakeCamera> controls;
    const Capture capture({.source = FlakyCamera::source, .controls = {.exposure = 80}, .open_controls = [&] {
                               return std::make_unique<FakeControls>(controls);
                           }});
    EXPECT_EQ(controls.copy().exposure, 80);
    FlakyCamera::set(FlakyCamera::State::unplugged);
    ASSERT_TRUE(eventually([&] { return !capture.source->status().problem.empty(); }));
    controls.with([](FakeCamera& state) { state = {}; });
    FlakyCamera::set(FlakyCamera::State::well);
    EXPECT_TRUE(eventually([&] { return controls.copy().exposure == 80; }));
}

TEST(Video, ControlsChangeLiveAndALockHoldsWhatWasAutomatic) {
    const FlakyCamera camera;
    Guarded<FakeCamera> controls;
    const Capture capture(
        {.source = FlakyCamera::source, .open_controls = [&] { return std::make_unique<FakeControls>(controls); }});
    capture.source->set_controls({.white_balance = 3000});
    ASSERT_TRUE(eventually([&] { return controls.copy().white_balance == 3000; }));
    EXPECT_TRUE(capture.source->lock_exposure(true));
    EXPECT_EQ(controls.copy().mode, V4L2_EXPOSURE_MANUAL);
    EXPECT_EQ(controls.copy().exposure, FlakyCamera::period / 100us);
    EXPECT_TRUE(capture.source->lock_exposure(false));
    EXPECT_EQ(controls.copy().mode, V4L2_EXPOSURE_APERTURE_PRIORITY);
    EXPECT_EQ(controls.copy().automatic_white, 0);
    EXPECT_EQ(controls.copy().focus, 40);
    controls.with([](FakeCamera& state) { state.stuck_on_automatic = true; });
    EXPECT_FALSE(capture.source->lock_exposure(true));
}

TEST(Video, ALockKeepsTheBrightnessOfACameraThatReportsAStaleExposure) {
    Guarded<FakeCamera> controls;
    controls.with([](FakeCamera& state) { state = {.exposure = 3, .gain = 10, .light = 1.0 / 1500}; });
    const FlakyCamera camera;
    FlakyCamera::set_brightness([&] { return controls.copy().brightness(); });
    const Capture capture(
        {.source = FlakyCamera::source, .open_controls = [&] { return std::make_unique<FakeControls>(controls); }});
    ASSERT_TRUE(eventually([&] { return capture.source->status().automatic_exposure == true; }));
    EXPECT_FALSE(capture.source->status().exposure_time);
    // A lock that gets no frames in time keeps what the camera reports.
    EXPECT_TRUE(eventually([&] {
        capture.source->lock_exposure(false);
        return capture.source->lock_exposure(true) && std::abs(controls.copy().brightness() - 120) <= 10;
    }));
    EXPECT_TRUE(eventually([&] { return capture.source->status().exposure_time == controls.copy().exposure * 100us; }));
    capture.source->lock_exposure(false);
    EXPECT_EQ(controls.copy().mode, V4L2_EXPOSURE_APERTURE_PRIORITY);
    EXPECT_EQ(controls.copy().gain, 10);
}

TEST(Video, StampsThatAreTakenAfterTheTransferAreEvenedOut) {
    const FlakyCamera camera;
    const Capture capture({FlakyCamera::source});
    // The camera's stamps are spread evenly over its lateness, so four in ten of them are this near the middle.
    std::deque<bool> near_middle;
    EXPECT_TRUE(eventually([&] {
        const Duration lateness = capture.next().exposure.time_since_epoch() % FlakyCamera::period;
        near_middle.push_back(abs(lateness - FlakyCamera::most_lateness / 2) < FlakyCamera::most_lateness / 5);
        if (near_middle.size() > 40) near_middle.pop_front();
        return std::ranges::count(near_middle, true) >= 35;
    }));
    EXPECT_TRUE(eventually([&] { return capture.source->status().jitter > FlakyCamera::most_lateness / 8; }));
}

TEST(Video, AFileLoopsWithEvenlySpacedExposuresWhateverItsName) {
    REQUIRE_DATA();
    const Scratch scratch;
    Messages messages;
    const std::unique_ptr<Source> source = open_video(
        {scratch.write("a \"clip\" ! fakesink.mp4", contents(data("video/ball_toss.mp4")))}, messages.notify());
    std::vector<double> intervals;
    for (std::optional<TimePoint> last; intervals.size() < 80;) {
        const std::optional<Frame> frame = source->next();
        if (!frame) continue;
        EXPECT_EQ(frame->size, (Size{640, 480}));
        EXPECT_LE(frame->exposure, Clock::now());
        if (last) intervals.push_back(to_ms(frame->exposure - *last));
        last = frame->exposure;
    }
    // A busy machine may drop a frame, but every exposure stays on the file's own grid, across the joins too.
    // After a long stall the grid starts anew.
    std::erase_if(intervals, [](double interval) { return interval > 250; });
    const double period_ms = std::ranges::min(intervals);
    EXPECT_NEAR(period_ms, 1000.0 / 30, 0.1);
    for (const double interval : intervals) EXPECT_NEAR(std::remainder(interval, period_ms), 0, 0.2);
    EXPECT_EQ(messages.all.copy().find("waiting"), std::string::npos);
}

TEST(Video, ReadsRtspFromAServerOnLoopback) {
    gst_init(nullptr, nullptr);
    const GstOwner<GstRTSPServer> server(gst_rtsp_server_new());
    g_object_set(server.get(), "address", "127.0.0.1", "service", "0", nullptr);
    GstRTSPMediaFactory* factory = gst_rtsp_media_factory_new();
    gst_rtsp_media_factory_set_launch(
        factory,
        "( videotestsrc is-live=true ! video/x-raw,format=I420,width=160,height=120 ! "
        "jpegenc ! rtpjpegpay name=pay1 audiotestsrc is-live=true ! alawenc ! rtppcmapay name=pay0 )");
    gst_rtsp_mount_points_add_factory(
        GstOwner<GstRTSPMountPoints>(gst_rtsp_server_get_mount_points(server.get())).get(), "/stage", factory);
    gst_rtsp_server_attach(server.get(), nullptr);
    const std::jthread serving([](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            if (g_main_context_iteration(nullptr, FALSE) == FALSE) std::this_thread::sleep_for(1ms);
        }
    });
    const std::string host = text("127.0.0.1:", gst_rtsp_server_get_bound_port(server.get()));
    EXPECT_EQ(Capture({"rtsp://" + host + "/stage"}).next().size, (Size{160, 120}));
    EXPECT_THAT(error_from([&] { open_video({"rtsp://me:secret@" + host + "/absent"}, {}); }),
                AllOf(HasSubstr("/absent"), Not(HasSubstr("secret"))));
}

TEST(Video, ASourceThatWillNotOpenGetsOneLineWithItsName) {
    const Scratch scratch;
    const std::vector<std::pair<std::string, std::string>> cases{
        {scratch.path("absent.avi"), "No such file"},
        {scratch.write("notes.avi", "These are the notes for the show, and no video."), "not a video"},
        {scratch.write("empty.avi", ""), "is empty"},
        {"gst:nosuchelement", "no element"},
        {"gst:videotestsrc ! video/x-raw,width=9000,height=8", "past the limit"}};
    for (const auto& entry : cases) {
        EXPECT_THAT(error_from([&] { open_video({entry.first}, {}); }),
                    AllOf(HasSubstr(entry.first), HasSubstr(entry.second), Not(HasSubstr("\n"))));
    }
}

TEST(Still, APngComesBackAsItWasWrittenAndACutOneIsRefused) {
    const Scratch scratch;
    const std::vector<std::uint8_t> pixels{1, 2, 3, 250, 251, 252};
    write_png(scratch.path("a.png"), make_frame({1, 2}, 3, pixels));
    const Frame frame = read_image(scratch.path("a.png"));
    EXPECT_EQ(std::vector(frame.row(0), frame.row(2)), pixels);
    EXPECT_THAT(
        error_from([&] { read_image(scratch.write("cut.png", contents(scratch.path("a.png")).substr(0, 50))); }),
        HasSubstr("cut.png: a damaged PNG"));
    write_png(scratch.path("wide.png"), make_frame({9000, 1}, 1, std::vector<std::uint8_t>(9000)));
    EXPECT_THAT(error_from([&] { read_image(scratch.path("wide.png")); }), HasSubstr("past the limit"));
}

}  // namespace
}  // namespace followspot::test
