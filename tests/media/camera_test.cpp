#include "media/camera.h"

#include <gmock/gmock.h>
#include <linux/videodev2.h>

#include "core/error.h"
#include "media/gst_support.h"
#include "media/source_watch.h"
#include "tests/media/fake_controls.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<CameraMode> webcam_modes(Size wanted) {
    gst_init(nullptr, nullptr);
    const MiniOwner<GstCaps> caps(
        gst_caps_from_string("video/x-raw,format=YUY2,width=1280,height=720,framerate=10/1;"
                             "video/x-raw,format=YUY2,width=640,height=480,framerate={30/1,15/1};"
                             "image/jpeg,width=1920,height=1080,framerate=30/1;"
                             "image/jpeg,width=1280,height=720,framerate={30000/1001,15/1};"
                             "image/jpeg,width=640,height=480,framerate=30/1;"
                             "video/x-h264,width=1280,height=720,framerate=60/1"));
    return modes_of(caps.get(), wanted);
}

std::string mode_for(Size wanted) {
    const CameraMode mode = *choose_mode(webcam_modes(wanted), wanted);
    return text(gst_structure_get_name(gst_caps_get_structure(caps_of(mode).get(), 0)), " ", mode.size.width);
}

TEST(Camera, TakesTheFastestModeThatFits) {
    EXPECT_EQ(mode_for({1280, 720}), "image/jpeg 1280");
    EXPECT_EQ(mode_for({640, 480}), "video/x-raw 640");
    EXPECT_EQ(mode_for({3840, 2160}), "image/jpeg 1920");
    EXPECT_FALSE(choose_mode({}, {640, 480}));
}

TEST(Camera, ReadsItsControlsBackAndWarnsOfAMismatch) {
    Guarded<FakeCamera> camera;
    FakeControls port(camera);
    EXPECT_THAT(apply_controls(port, {.exposure = 100}), ElementsAre());
    EXPECT_EQ(port.get(V4L2_CID_EXPOSURE_ABSOLUTE), 100);
    EXPECT_THAT(apply_controls(port, {.exposure = 9000, .gain = 3}),
                ElementsAre(HasSubstr("exposure to 500, not 9000"), HasSubstr("no gain control")));
    camera.with([](FakeCamera& state) { state = {.stuck_on_automatic = true}; });
    EXPECT_THAT(apply_controls(port, {.exposure = 100}), ElementsAre(HasSubstr("keeps its exposure automatic")));
}

class Watch : public testing::Test {
protected:
    /// Delivers a second of frames.
    void deliver(double fps, bool changing) {
        for (int i = 0; i < fps; ++i) {
            now += from_seconds(1 / fps);
            shade += changing ? 1 : 0;
            watch.accept(make_frame({2, 2}, 1, std::vector<std::uint8_t>(4, shade)), now);
        }
    }

    SourceWatch watch{true};
    TimePoint now = TimePoint() + 1h;
    std::uint8_t shade = 0;
};

TEST_F(Watch, FlagsAFrozenOrSilentSourceWithinASecond) {
    watch.restart(30, now);
    deliver(30, true);
    EXPECT_EQ(watch.status(now).problem, "");
    EXPECT_THAT(watch.status(now + 1s).problem, HasSubstr("no frames"));
    deliver(30, false);
    EXPECT_THAT(watch.status(now).problem, HasSubstr("frozen"));
    deliver(30, true);
    EXPECT_EQ(watch.status(now).problem, "");
}

TEST_F(Watch, DoesNotFlagAPictureThatNeverMoved) {
    watch.restart(30, now);
    for (int second = 0; second < 5; ++second) deliver(30, false);
    EXPECT_EQ(watch.status(now).problem, "");
}

TEST_F(Watch, WarnsUnderNinetyPercentOfTheRate) {
    watch.restart(30, now);
    for (int second = 0; second < 5; ++second) deliver(28, true);
    EXPECT_FALSE(watch.is_slow());
    for (int second = 0; second < 5; ++second) deliver(26, true);
    EXPECT_TRUE(watch.is_slow());
    EXPECT_NEAR(watch.status(now).fps, 26, 0.1);
}

}  // namespace
}  // namespace followspot::test
