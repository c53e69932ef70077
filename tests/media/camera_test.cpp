#include "media/camera.h"

#include <gmock/gmock.h>
#include <linux/videodev2.h>

#include <random>

#include "core/error.h"
#include "media/camera_list.h"
#include "media/exposure_lock.h"
#include "media/gst_support.h"
#include "media/source_watch.h"
#include "tests/media/fake_controls.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<CameraMode> webcam_modes(Size wanted, double rate_hz = 0) {
    gst_init(nullptr, nullptr);
    const MiniOwner<GstCaps> caps(
        gst_caps_from_string("video/x-raw,format=YUY2,width=1280,height=720,framerate=10/1;"
                             "video/x-raw,format=YUY2,width=640,height=480,framerate={30/1,15/1};"
                             "image/jpeg,width=1920,height=1080,framerate=30/1;"
                             "image/jpeg,width=1280,height=720,framerate={30000/1001,15/1};"
                             "image/jpeg,width=640,height=480,framerate=30/1;"
                             "video/x-bayer,format=grbg,width=1280,height=720,framerate=90/1;"
                             "video/x-raw,format=GRAY16_LE,width=320,height=240,framerate=[1/1,25/1];"
                             "video/x-h264,width=1280,height=720,framerate=60/1"));
    return modes_of(caps.get(), wanted, rate_hz);
}

std::string mode_for(Size wanted) {
    const CameraMode mode = *choose_mode(webcam_modes(wanted), wanted);
    return text(gst_structure_get_name(gst_caps_get_structure(caps_of(mode).get(), 0)), " ", mode.size.width);
}

TEST(Camera, TakesTheFastestModeThatFits) {
    EXPECT_EQ(mode_for({1280, 720}), "image/jpeg 1280");
    EXPECT_EQ(mode_for({640, 480}), "video/x-raw 640");
    EXPECT_EQ(mode_for({3840, 2160}), "image/jpeg 1920");
    EXPECT_FALSE(choose_mode({}, Size{640, 480}));
}

TEST(Camera, RunsInTheFormatAndAtTheRateThatAreAskedFor) {
    const auto caps_for = [](const ModeRequest& request) {
        const CameraMode mode = choose_mode(webcam_modes(request.size, request.rate_hz), request).value();
        return text(gst_structure_get_name(gst_caps_get_structure(caps_of(mode).get(), 0)), " ", mode.format, " ",
                    mode.size.width, " ", mode.frames, "/", mode.seconds);
    };
    EXPECT_EQ(caps_for({{1280, 720}, 15}), "image/jpeg  1280 15/1");
    EXPECT_EQ(caps_for({{1280, 720}, 30}), "image/jpeg  1280 30000/1001");
    EXPECT_EQ(caps_for({{1280, 720}, 0, "colour"}), "video/x-raw YUY2 1280 10/1");
    EXPECT_EQ(caps_for({{640, 480}, 0, "mjpeg"}), "image/jpeg  640 30/1");
    EXPECT_EQ(caps_for({{640, 480}, 0, "bayer"}), "video/x-bayer grbg 1280 90/1");
    EXPECT_EQ(caps_for({{640, 480}, 12.5, "grey16"}), "video/x-raw GRAY16_LE 320 25/2");
    EXPECT_THAT(error_from([&] { caps_for({{1280, 720}, 60}); }), HasSubstr("it has 30, 29.97, 15, 10"));
    EXPECT_THAT(error_from([&] { caps_for({{1280, 720}, 0, "grey"}); }), HasSubstr("bayer, colour, grey16, mjpeg"));
}

TEST(Camera, OneThatHasOnlyBayerIsUsed) {
    const std::array modes{CameraMode{CameraMode::Kind::bayer, "rggb", {1440, 1080}, 60}};
    EXPECT_EQ(choose_mode(modes, ModeRequest()).value().format, "rggb");
}

TEST(Camera, ManualControlsAreFoundThatMatchTheAutomaticBrightness) {
    for (const double light : {1.0 / 20, 1.0 / 200, 1.0 / 800, 1.0 / 2000, 1.0 / 6000}) {
        for (const int stale : {1, 156, 500}) {
            Guarded<FakeCamera> camera;
            camera.with([&](FakeCamera& state) {
                state = {.mode = V4L2_EXPOSURE_MANUAL, .exposure = stale, .gain = 0, .light = light};
            });
            FakeControls port(camera);
            const CameraControls found =
                match_brightness(port, [&] { return camera.copy().brightness(); }, 120, Duration(1s) / 60, true);
            EXPECT_NEAR(camera.copy().brightness(), 120, 10) << light << " from " << stale;
            EXPECT_EQ(found.exposure, camera.copy().exposure);
            EXPECT_LE(camera.copy().exposure, 166) << "a longer one would slow the camera";
        }
    }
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

TEST(Camera, AControlThatIsUnsetBecomesAutomaticOrGetsItsDefault) {
    Guarded<FakeCamera> camera;
    FakeControls port(camera);
    apply_controls(port, {});
    EXPECT_EQ(camera.copy().focus, 40);
    const CameraControls manual{.exposure = 100, .focus = 7, .white_balance = 3200};
    EXPECT_THAT(apply_controls(port, manual), ElementsAre());
    EXPECT_EQ(camera.copy().focus, 7);
    EXPECT_EQ(camera.copy().white_balance, 3200);
    apply_controls(port, {}, manual);
    EXPECT_EQ(camera.copy().mode, V4L2_EXPOSURE_APERTURE_PRIORITY);
    EXPECT_EQ(camera.copy().automatic_white, 1);
    EXPECT_EQ(camera.copy().focus, 25);
    std::string described;
    for (const ControlInfo& control : describe_controls(port)) described += text(control.key, "=", control.value, " ");
    EXPECT_EQ(described, "exposure=100 focus=25 white_balance=3200 ");
}

/// A folder like /dev, in which a device holds its camera's name.
class Devices : public testing::Test {
protected:
    void plug_in(int number, const std::string& model, const std::string& serial, int port, int interface = 0) const {
        for (const int index : {0, 1}) {
            const std::string device = text("video", number + index), ending = text("-video-index", index);
            scratch.write(device, index == 0 ? model : "");
            for (const std::string& name : {text("by-id/usb-", model, "_", serial, ending),
                                            text("by-path/pci-0000:00:14.0-usb-0:", port, ":1.", interface, ending)}) {
                const std::filesystem::path link = scratch.write("v4l/" + name + ".new", "");
                remove(link);
                create_symlink(std::filesystem::path("../..") / device, link);
                rename(link, scratch.path("v4l/" + name));
            }
        }
    }

    std::vector<CameraInfo> list() const {
        return list_cameras(scratch.path(""), [](const std::string& device) {
            const CameraInfo camera{.name = contents(device), .modes = webcam_modes({})};
            return camera.name.empty() ? std::nullopt : std::optional(camera);
        });
    }

    std::string find(const std::string& source) const {
        return std::filesystem::canonical(find_camera(source, scratch.path(""))).filename();
    }

    Scratch scratch;
};

TEST_F(Devices, ACameraIsFoundAgainUnderAnotherNumber) {
    plug_in(0, "Acme_Stage_Cam", "A1B2", 1);
    plug_in(2, "Acme_Stage_Cam", "C3D4", 2);
    const std::vector<CameraInfo> cameras = list();
    ASSERT_EQ(cameras.size(), 2U);
    EXPECT_THAT(cameras[0].identity, HasSubstr("A1B2"));
    std::string modes;
    for (const CameraMode& mode : cameras[0].modes) modes += text(mode.size.width, "@", std::lround(mode.fps()), " ");
    EXPECT_EQ(modes, "1920@30 1280@30 640@30 320@25 ");
    EXPECT_EQ(find("camera:a1b2"), "video0");

    plug_in(2, "Acme_Stage_Cam", "A1B2", 3);
    plug_in(0, "Acme_Stage_Cam", "C3D4", 2);
    EXPECT_EQ(find(cameras[0].identity), "video2");
    EXPECT_EQ(find("camera:a1b2"), "video2");
    EXPECT_EQ(find("camera:usb-0:2:"), "video0");
    EXPECT_THAT(error_from([&] { find("camera:Stage Cam"); }), HasSubstr("2 cameras match"));
    std::filesystem::remove(scratch.path("video2"));
    EXPECT_THAT(error_from([&] { find("camera:A1B2"); }), HasSubstr("no camera"));
}

TEST_F(Devices, TwinsWithOneSerialNumberAreKnownByTheirPorts) {
    EXPECT_TRUE(list().empty());
    plug_in(0, "Cheap_Cam", "0001", 1);
    plug_in(2, "Cheap_Cam", "0001", 2);
    const std::vector<CameraInfo> cameras = list();
    ASSERT_EQ(cameras.size(), 2U);
    EXPECT_THAT(cameras[0].identity, HasSubstr("usb-0:1:1.0-video-index0"));
    EXPECT_THAT(cameras[1].identity, HasSubstr("usb-0:2:1.0-video-index0"));
}

TEST_F(Devices, TheColourAndInfraredPartsOfOneCameraDoNotChangePlaces) {
    // Whichever is ready last gets the link by serial number.
    for (const bool infrared_last : {true, false}) {
        for (const bool infrared : {!infrared_last, infrared_last}) {
            plug_in(infrared ? 2 : 0, "Face_Cam", "77", 1, infrared ? 2 : 0);
            scratch.write(infrared ? "video2" : "video0", infrared ? "Face Cam IR" : "Face Cam");
        }
        const std::vector<CameraInfo> cameras = list();
        ASSERT_EQ(cameras.size(), 2U);
        EXPECT_THAT(cameras[0].identity, HasSubstr("usb-0:1:1.0-video-index0"));
        EXPECT_THAT(cameras[1].identity, HasSubstr("usb-0:1:1.2-video-index0"));
        EXPECT_EQ(cameras[1].by_serial, "");
        EXPECT_EQ(find(cameras[0].by_serial), "video0");
        EXPECT_EQ(find("camera:Face"), "video0");
        EXPECT_EQ(find("camera:1:1.2"), "video2");
    }
}

TEST_F(Devices, WhatIsNoCameraIsLeftOut) {
    scratch.write("video0", "not a device");
    EXPECT_TRUE(list_cameras(scratch.path("")).empty());
}

class Watch : public testing::Test {
protected:
    /// Delivers a second of frames.
    void deliver(double fps, bool changing) {
        for (int i = 0; i < fps; ++i) {
            now += from_seconds(1 / fps);
            shade = changing ? 60 + (shade + 1) % 100 : shade;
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

TEST_F(Watch, DoesNotTakeABlackoutForAFrozenPicture) {
    watch.restart(30, now);
    deliver(30, true);
    shade = 3;
    for (int second = 0; second < 3; ++second) deliver(30, false);
    EXPECT_EQ(watch.status(now).problem, "");
}

TEST_F(Watch, DoesNotTakeMarkersAtRestInTheDarkForAFrozenPicture) {
    watch.restart(30, now);
    deliver(30, true);
    std::vector<std::uint8_t> pixels(400, 16);
    std::fill_n(pixels.begin(), 20, 255);
    pixels[20] = 100;
    for (int i = 0; i < 90; ++i) EXPECT_TRUE(watch.accept(make_frame({400, 1}, 1, pixels), now += 33ms));
}

TEST_F(Watch, MeasuresTheJitterOfStampsThoughFramesAreLost) {
    std::mt19937 random(1);
    for (const double jitter_ms : {0.0, 0.5, 2.0}) {
        watch.restart(60, now);
        for (int i = 0; i < 200; ++i) {
            const double lateness_ms = jitter_ms * std::sqrt(12) * std::generate_canonical<double, 32>(random);
            if (i % 9 != 0) watch.note_stamp(now + from_ms(i * 1000.0 / 60 + lateness_ms));
        }
        EXPECT_NEAR(to_ms(watch.status(now).jitter), jitter_ms, 0.01 + jitter_ms / 4);
    }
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
