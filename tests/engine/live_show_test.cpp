// Changes to a running show, and above all those that fail.

#include <glad/gl.h>

#include <csignal>

#include "core/text.h"
#include "engine/snapshot.h"
#include "show/calibration_file.h"
#include "tests/engine/live_fixture.h"
#include "tests/media/flaky_camera.h"
#include "tests/support/onnx_builder.h"

namespace followspot::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string ball(int width, int height = 120) {
    return text("gst:videotestsrc pattern=ball ! video/x-raw,framerate=30/1,width=", width, ",height=", height);
}

/// Both lenses at one place, so that the camera's image fills the output.
Calibration straight(Size camera) {
    const auto lens = [](Size size) {
        const Vec2 sides{1.0 * size.width, 1.0 * size.height};
        return PinholeModel{.size = size, .focal = sides, .centre = sides * 0.5, .position = {0, 0, 3}};
    };
    return {lens(camera), lens({320, 180})};
}

using Live = LiveFixture;

TEST_F(Live, ANewSourceTakesOverAndABadOneLeavesTheOld) {
    set("camera.source", ball(200));
    EXPECT_TRUE(soon([&] { return status().cameras[0].frame.size.width == 200; }));
    set("camera.source", "/no/such/clip.avi");
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), ContainsRegex("camera.source: /no/such/clip.avi: .*; the show goes on as it was"));
    EXPECT_EQ(live.show().settings.cameras[0].source, "/no/such/clip.avi");
    EXPECT_EQ(running().cameras[0].source, ball(200));
    EXPECT_THAT(camera_health(take_snapshot(live)).words, HasSubstr("Not applied: camera.source"));
    set("camera.rotate", 90.0);
    EXPECT_TRUE(soon([&] { return status().cameras[0].frame.size.height == 200; }));
}

TEST_F(Live, AWrongValueIsThrownToItsSenderAndChangesNothing) {
    EXPECT_THAT(error_from([&] { set("detect.threshold", 7.0); }), HasSubstr("0 to 1"));
    EXPECT_THAT(error_from([&] { set("camera.observers", "blobs,blobs,floor,floor"); }), HasSubstr("limit is 3"));
    EXPECT_EQ(live.show(), first);
}

TEST_F(Live, ATuioPortThatIsInUseLeavesTheShowLitUntilItIsFree) {
    ASSERT_TRUE(soon([&] { return is_lit(); }));
    std::optional<Peer> in_the_way(std::in_place);
    set("camera.source", text("tuio:", in_the_way->port()));
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), ContainsRegex("camera.source: tuio:.*in use"));
    const Duration since = status().run.elapsed;
    EXPECT_TRUE(soon([&] { return status().run.elapsed > since + 1500ms || !is_lit(); }));
    EXPECT_TRUE(is_lit());
    EXPECT_EQ(status().first_observer().name, "blobs");
    EXPECT_EQ(std::ranges::count(said(), ';'), 1) << said();
    in_the_way.reset();
    EXPECT_TRUE(soon([&] { return status().first_observer().name == "TUIO"; }));
}

TEST_F(Live, ASecondObserverAddsItsObjectsToTheSameWorld) {
    const int tuio_port = free_port();
    set("camera.observers", text("tuio:", tuio_port));
    ASSERT_TRUE(settle(live));
    constexpr const char* cursor = "/tuio/2Dcur";
    int frame = 0;
    ASSERT_TRUE(soon([&] {
        desk.send(tuio_port, {cursor, {"alive", 1}});
        desk.send(tuio_port, {cursor, {"set", 1, 0.75, 0.2, 0.0, 0.0, 0.0}});
        desk.send(tuio_port, {cursor, {"fseq", ++frame}});
        return is_lit({240, 36}) && is_lit();
    }));
    const SharedWorld world = status().world;
    std::multiset<std::string_view> classes;
    for (const Track& track : world->tracks) classes.insert(world->class_name(track));
    EXPECT_THAT(classes, testing::ElementsAre("blob", "blob", "cursor"));
    set("camera.observers", "");
    EXPECT_TRUE(soon([&] { return !is_lit({240, 36}) && is_lit(); }));
}

TEST_F(Live, NoChangeWaitsForASilentSource) {
    const FlakyCamera camera;
    FlakyCamera::set(FlakyCamera::State::blocked);
    set("camera.source", FlakyCamera::source);
    set("camera.size", "640x480");
    set("output.size", "160x90");
    ASSERT_TRUE(soon([&] { return running().outputs[0].size.width == 160; }));
    set("camera.source", ball(200));
    ASSERT_TRUE(soon([&] { return status().cameras[0].frame.size.width == 200; }));
    // Whatever had waited for the silent one would have come after its time-out.
    EXPECT_THAT(said(), Not(HasSubstr("no video")));
}

TEST_F(Live, ALockOutlastsARestartOfTheOutputAndEndsWithTheShow) {
    ASSERT_TRUE(soon([&] { return is_lit(patches[0]) && is_lit(patches[1]); }));
    const SharedWorld world = status().world;
    const Track& left = *std::ranges::min_element(world->tracks, {}, [](const Track& one) { return one.position.x; });
    live.execute(LockTo{left.id});
    ASSERT_TRUE(soon([&] { return !is_lit(patches[1]); }));

    const std::uint64_t frames = status().run.frames.count;
    set("output.size", "160x90");
    ASSERT_TRUE(settle(live));
    EXPECT_EQ(live.engine().output().size(), (Size{160, 90}));
    const TimePoint restarted = Clock::now();
    EXPECT_TRUE(soon([&] { return live.output_picture().exposure > restarted + 1s && is_lit(patches[0]); }));
    EXPECT_FALSE(is_lit(patches[1]));
    EXPECT_EQ(status().locked, left.id);
    EXPECT_GT(status().run.frames.count, frames);

    live.execute(OpenShow{live.show()});
    EXPECT_TRUE(soon([&] { return is_lit(patches[1]) && status().locked == 0; }));
}

TEST_F(Live, ANameIsGivenOverOscOutlastsARenamingAndEndsWithTheShow) {
    ASSERT_TRUE(soon([&] { return is_lit(patches[0]) && is_lit(patches[1]); }));
    const SharedWorld world = status().world;
    const Track& left = *std::ranges::min_element(world->tracks, {}, [](const Track& one) { return one.position.x; });
    Show duet = live.show();
    duet.performers = {{"Ana"}, {"Ben"}};
    duet.looks[duet.current_look()].layers[0].performers = "Ana";
    live.execute(EditShow{live.show(), duet});
    desk.send(port, {"/followspot/performer/assign", {"Ana", static_cast<std::int32_t>(left.id)}});
    const auto lights = [&](bool first_patch, bool second_patch) {
        return soon([&] { return is_lit(patches[0]) == first_patch && is_lit(patches[1]) == second_patch; });
    };
    ASSERT_TRUE(soon(
        [&] { return status().world->whereabouts.size() == 2 && status().world->whereabouts[0].track == left.id; }));
    EXPECT_TRUE(lights(true, false));
    EXPECT_EQ(live.show(), duet) << "who is who is no part of the show";

    live.execute(SwapPerformers{"Ana", "Ben"});
    EXPECT_TRUE(lights(false, false));
    set("performers.Ana.name", "Anna");
    live.execute(SwapPerformers{"Anna", "Ben"});
    EXPECT_TRUE(lights(true, false));
    live.execute(AssignPerformer{"Anna", 999});
    EXPECT_TRUE(soon([&] { return said().find("no object has the ID 999") != std::string::npos; }));
    EXPECT_THAT(error_from([&] { live.execute(ReleasePerformer{"Cy"}); }), HasSubstr("no performer 'Cy'"));
    EXPECT_EQ(status().world->whereabouts[0].track, left.id);

    live.execute(OpenShow{live.show()});
    EXPECT_TRUE(lights(false, false));
}

TEST_F(Live, AHugeModelSizeOverOscIsRefusedAndTheNextOneLoads) {
    set("model.file", scratch.write("net.cfg",
                                    "[net]\nwidth=32\nheight=32\n[conv]\nfilters=12\nactivation=linear\n"
                                    "[conv]\nfilters=6\nstride=16\nactivation=linear\n"
                                    "[yolo]\nclasses=1\nanchors=8,8\n"));
    // A header of version 0.2, and zeros for the two layers.
    scratch.write("net.weights", std::string("\0\0\0\0\2", 5) + std::string(15 + (4 * (12 * 4 + 6 * 13)), '\0'));
    ASSERT_TRUE(soon([&] { return status().first_observer().name == "net.cfg"; })) << said();
    desk.send(port, {"/followspot/model/size", {8192}});
    ASSERT_TRUE(soon([&] { return live.show().settings.model_size == 8192; }) && settle(live));
    EXPECT_THAT(said(), ContainsRegex("model.size: net.cfg needs about [0-9.]+ GiB"));
    EXPECT_EQ(running().model_size, 0);
    for (int size = 2048; size >= 64; size -= 32) set("model.size", 1.0 * size);
    EXPECT_TRUE(soon([&] { return running().model_size == 64; }));
}

TEST_F(Live, AMendedModelFileIsTakenUp) {
    set("model.file", scratch.write("mine.onnx", tiny_onnx({.activation = "Wobble"})));
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), ContainsRegex("model.file: .*mine.onnx: operator 'Wobble'"));
    EXPECT_THAT(detector_health(take_snapshot(live)).words, HasSubstr("Not applied: model.file"));
    EXPECT_EQ(status().first_observer().name, "blobs");
    scratch.write("mine.onnx", tiny_onnx({}));
    EXPECT_TRUE(soon([&] { return status().first_observer().name == "mine.onnx"; }));
    EXPECT_TRUE(soon([&] { return live.control()->pending.empty(); }));
}

TEST_F(Live, AChangeOfSourceAndCalibrationTogetherWarnsOfNoOldSize) {
    save_calibration(scratch.path("wide.toml"), straight({320, 180}));
    save_calibration(scratch.path("square.toml"), straight({120, 120}));
    set("output.calibration", scratch.path("wide.toml"));
    ASSERT_TRUE(soon([&] { return live.control()->calibrations[0] && is_lit(); }));
    Show other = live.show();
    other.settings.cameras[0].source = ball(120);
    other.settings.outputs[0].calibration = scratch.path("square.toml");
    live.execute(OpenShow{other});
    EXPECT_TRUE(soon([&] {
        const std::optional<Calibration> used = live.control()->calibrations[0];
        return used && used->camera.size == Size{120, 120} && status().cameras[0].frame.size.height <= 120;
    }));
    EXPECT_THAT(said(), Not(HasSubstr("aspect ratio")));

    set("output.calibration", scratch.path("wide.toml"));
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), ContainsRegex("output.calibration: .*aspect ratio.*the show goes on as it was"));
    EXPECT_EQ(live.control()->calibrations[0].value().camera.size, (Size{120, 120}));
}

TEST_F(Live, ClassesAndACalibrationWaitForTheModelAndTheSourceThatTheyCameWith) {
    save_calibration(scratch.path("other.toml"), straight({640, 360}));
    EditShow edit{first, first};
    edit.after.settings.model = scratch.path("typo.onnx");
    edit.after.settings.classes = "dancer";
    edit.after.settings.cameras[0].source = scratch.path("typo.avi");
    edit.after.settings.outputs[0].calibration = scratch.path("other.toml");
    live.execute(edit);
    ASSERT_TRUE(settle(live));
    EXPECT_EQ(running(), first.settings);
    EXPECT_THAT(said(), HasSubstr("track.classes: it was changed together with camera.source, model.file"));
    EXPECT_THAT(said(), HasSubstr("output.calibration: it was changed together with camera.source"));
    set("track.classes", "blob");
    EXPECT_EQ(running().classes, "blob");
}

TEST_F(Live, ARefusedCalibrationDoesNotSlipInWithAnotherChange) {
    save_calibration(scratch.path("wide.toml"), straight({320, 180}));
    save_calibration(scratch.path("square.toml"), straight({120, 120}));
    set("output.calibration", scratch.path("wide.toml"));
    ASSERT_TRUE(soon([&] { return live.control()->calibrations[0] && is_lit(); }));
    set("output.calibration", scratch.path("square.toml"));
    ASSERT_TRUE(settle(live));
    set("model.file", "floor");
    ASSERT_TRUE(settle(live));
    EXPECT_EQ(running().outputs[0].calibration, scratch.path("wide.toml"));
}

TEST_F(Live, APortThatTheShowUsesIsNotTakenFromIt) {
    set("camera.observers", text("tuio:", port));
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), HasSubstr(text("camera.observers: UDP port ", port, " is already used by this show")));
    EXPECT_EQ(ask_status().address, "/followspot/status");
}

TEST_F(Live, ALookThatNeedsMasksOrKeypointsSaysWhatToLoad) {
    for (const auto& [look, advice] :
         {std::pair("silhouettes", "yolo11n-seg"), std::pair("skeletons", "yolo11n-pose")}) {
        EXPECT_THAT(said(), Not(HasSubstr(advice)));
        set("master.look", look);
        EXPECT_TRUE(soon([&, wanted = advice] { return said().find(wanted) != std::string::npos; })) << said();
    }
}

TEST_F(Live, OpeningAShowTakesItsCueAndDimmerAndHoldsABlackout) {
    set("master.blackout", true);
    Show other = first;
    other.go_to_cue(2);
    other.settings.dimmer = 0.5;
    live.execute(OpenShow{other});
    EXPECT_EQ(live_state_of(live.show()), (LiveState{other.looks[2].name, 0.5, true}));
}

/// A graphics driver with faults that a test can switch on.
struct Faults {
    std::atomic<bool> no_display = false, no_window = false, error = false, reset = false;
    std::atomic<int> systems = 0;
};

class FaultyContext final : public GlContext {
public:
    FaultyContext(std::unique_ptr<GlContext> real, Faults& faults) : real_(std::move(real)), faults_(faults) {}

    void make_current() override { real_->make_current(); }
    void release() override { real_->release(); }
    bool is_lost() const override {
        if (faults_.error) glEnable(0);
        return faults_.reset.exchange(false);
    }

private:
    std::unique_ptr<GlContext> real_;
    Faults& faults_;
};

class FaultySystem final : public GlSystem {
public:
    explicit FaultySystem(Faults& faults) : faults_(faults) {
        if (faults.no_display) fail("there is no such display");
        ++faults.systems;
    }

    std::unique_ptr<GlContext> make_hidden_context() override { return real_->make_hidden_context(); }
    std::unique_ptr<GlContext> make_output(Size size, std::size_t output) override {
        if (faults_.no_window.exchange(false)) fail("the window cannot be made");
        return std::make_unique<FaultyContext>(real_->make_output(size, output), faults_);
    }
    bool draws_in_software() const override { return real_->draws_in_software(); }

private:
    std::unique_ptr<GlSystem> real_ = make_headless_gl();
    Faults& faults_;
};

class FaultyDriver : protected Faults, public LiveFixture {
protected:
    FaultyDriver()
        : LiveFixture({headless_options(), [this](const Settings&) {
                           return std::make_unique<FaultySystem>(*static_cast<Faults*>(this));
                       }}) {}

    bool lights_anew() {
        const TimePoint since = Clock::now();
        return soon([&] { return live.output_picture().exposure > since + 100ms && is_lit(); });
    }
};

TEST_F(FaultyDriver, AnOpenGlErrorIsReportedOnceAndShownInTheHealth) {
    ASSERT_TRUE(eventually([&] { return ask_status().word(2) == "ok"; }));
    error = true;
    EXPECT_TRUE(eventually([&] { return ask_status().word(2) == "projector: OpenGL reports error 0x500"; }));
    EXPECT_EQ(projector_health(take_snapshot(live), running()).level, Health::Level::bad);
    error = false;
    EXPECT_TRUE(eventually([&] { return ask_status().word(2) == "ok"; }));
    EXPECT_EQ(said().find("0x500"), said().rfind("0x500"));
}

TEST_F(FaultyDriver, AfterALostContextTheProjectorStartsAgainOnceItCan) {
    no_display = reset = true;
    ASSERT_TRUE(soon([&] { return said().find("trying again") != std::string::npos; }));
    no_display = false;
    ASSERT_TRUE(soon([&] { return systems == 2; }));
    EXPECT_THAT(said(), HasSubstr("the driver has reset the GPU"));
    EXPECT_TRUE(lights_anew());
}

TEST_F(FaultyDriver, AnOutputThatCannotBeHadLeavesTheOldOne) {
    no_display = true;
    set("output.display", "HDMI-9");
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), HasSubstr("output.display: there is no such display; the show goes on as it was"));
    EXPECT_EQ(systems, 1);
    EXPECT_TRUE(lights_anew());

    no_display = false;
    no_window = true;
    set("output.display", "HDMI-2");
    ASSERT_TRUE(settle(live));
    EXPECT_THAT(said(), HasSubstr("output.display: the window cannot be made"));
    EXPECT_EQ(running().outputs, first.settings.outputs);
    EXPECT_TRUE(lights_anew());
}

TEST(Jobs, ACancelledJobIsNotWaitedForButItsDeviceIs) {
    Jobs jobs;
    std::atomic<bool> started = false, may_end = false, freed = false;
    const auto slow = jobs.start("camera", [&](const std::stop_token& cancelled) -> Part {
        started = true;
        while (!cancelled.stop_requested() || !may_end) std::this_thread::sleep_for(1ms);
        return {&freed, [](std::atomic<bool>* flag) { *flag = true; }};
    });
    ASSERT_TRUE(eventually([&] { return started.load(); }));
    jobs.cancel(slow);
    const auto same = jobs.start("camera", [&](const std::stop_token&) { return std::make_shared<bool>(freed); });
    const auto other = jobs.start("", [](const std::stop_token&) { return std::make_shared<int>(); });
    EXPECT_TRUE(eventually([&] { return other->is_done(); }));
    EXPECT_FALSE(same->is_done());
    may_end = true;
    same->done.wait();
    EXPECT_TRUE(*std::static_pointer_cast<bool>(same->part));
}

}  // namespace
}  // namespace followspot::test
