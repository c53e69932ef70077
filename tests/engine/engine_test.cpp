#include <gmock/gmock.h>

#include "detect/model_observer.h"
#include "detect/model_settings.h"
#include "engine/observer_table.h"
#include "engine/setup.h"
#include "engine/snapshot.h"
#include "tests/engine/live_fixture.h"
#include "tests/media/flaky_camera.h"
#include "tests/support/files.h"
#include "tests/support/onnx_builder.h"
#include "tests/support/pictures.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

/// Finds one thing in the middle of every frame, and does whatever else a test wants at each launch.
class ScriptedDetector final : public Detector {
public:
    ScriptedDetector(Duration cost, std::function<void()> at_launch) : cost_(cost), at_launch_(std::move(at_launch)) {}

    SliceCosts costs() const override { return {{cost_}, cost_}; }
    void stage(const Frame& frame, const DetectOptions& /*options*/) override {
        result_->count = 1;
        result_->items[0] = {box_around({frame.size.width / 2.0, frame.size.height / 2.0}, {20, 20}), 0.9F};
    }
    void launch(std::size_t /*first*/, std::size_t /*count*/) override { at_launch_(); }
    std::optional<std::span<const Duration>> finished() override { return std::span(&cost_, 1); }
    const DetectionBlock& result() const override { return *result_; }

private:
    Duration cost_;
    std::function<void()> at_launch_;
    std::unique_ptr<DetectionBlock> result_ = std::make_unique<DetectionBlock>();
};

class Running : public testing::Test {
protected:
    Detectors load() const { return load_detectors({.settings = settings}); }

    Detectors scripted(std::function<void()> at_launch) const {
        return {.model = load().model, .cpu = std::make_unique<ScriptedDetector>(1ms, std::move(at_launch))};
    }

    std::unique_ptr<Engine> start(Detectors detectors) {
        auto engine = std::make_unique<Engine>(TelemetryOptions(), 1, messages.notify());
        engine->use({{{open_source(settings.cameras[0], messages.notify()), {observe_with(std::move(detectors))}}}});
        engine->configure(engine_options(settings, Calibrations(1)));
        engine->open_outputs(*gl, std::array{output_setup({settings}, 0, Calibrations(1), {})});
        return engine;
    }

    static bool infers(Engine& engine, std::uint64_t count) {
        const std::uint64_t before = engine.status().run.inferences.count;
        return eventually([&] { return engine.status().run.inferences.count >= before + count; });
    }

    static bool draws(Engine& engine, Duration length) {
        const Duration before = engine.status().run.elapsed;
        return eventually([&] { return engine.status().run.elapsed >= before + length; });
    }

    FlakyCamera camera;
    Scratch scratch;
    Messages messages;
    std::unique_ptr<GlSystem> gl = make_headless_gl();
    Settings settings{.cameras = {{.source = FlakyCamera::source}},
                      .model = scratch.write("first.onnx", tiny_onnx({})),
                      .backend = "cpu",
                      .outputs = {{.size = {192, 144}}}};
};

TEST_F(Running, MjpegIsDecodedOnlyAsFinelyAsEveryObserverNeedsAndTracksKeepTheirPixels) {
    settings.cameras[0] = {
        .source = "gst:videotestsrc is-live=true ! video/x-raw,format=Y42B,width=640,height=480 ! jpegenc",
        .rotate = "90",
        .crop = "0.25,0,1,0.5"};
    const std::unique_ptr<Engine> engine = start(scripted([] {}));
    const auto has_track_in_the_middle = [&](bool reduced) {
        const EngineStatus status = engine->status();
        const Frame& frame = status.cameras[0].frame;
        return frame.size == Size{240, 480} && (frame.reduced != nullptr) == reduced &&
               std::ranges::any_of(status.world->tracks, [&](const Track& track) {
                   return (track.measured.centre() - Vec2{120, 240}).length() < 0.5 &&
                          (track.measured.width() > 30) == reduced;
               });
    };
    EXPECT_TRUE(eventually([&] { return has_track_in_the_middle(true); }));
    const Frame for_calibration = engine->capture().sensor.get();
    EXPECT_TRUE(for_calibration.pixels && for_calibration.size == (Size{640, 480}));

    const ObserverRequest blobs{.name = "blobs", .settings = settings};
    engine->use(
        {{{engine->capture().source(), {observe_with(scripted([] {})), observer_type(blobs.name).make(blobs)}}}});
    EXPECT_TRUE(eventually([&] { return has_track_in_the_middle(false); }));
}

TEST_F(Running, LightLandsOnTheWalkersOfARealVideo) {
    REQUIRE_DATA();
    settings = {.cameras = {{.source = data("video/vtest.avi")}},
                .model = data("models/yolo-fastest-1.1-xl.cfg"),
                .backend = "cpu",
                .classes = "Person",
                .outputs = {{.size = {384, 288}, .rate_hz = 30}}};
    const auto engine = start(load());
    ASSERT_TRUE(infers(*engine, 25));
    const Frame picture = engine->close_outputs().front();
    const SharedWorld world = engine->status().world;
    int walkers = 0;
    for (const Track& track : world->tracks) {
        EXPECT_EQ(world->class_name(track), "person");
        if (track.detection < 0 || place(track, track.seen + 2 * fade_time).opacity < 1) continue;
        EXPECT_GT(brightness_at(picture, track.measured.centre() * 0.5), 200);
        ++walkers;
    }
    EXPECT_GE(walkers, 2);
    for (const Vec2 lawn : {Vec2{40, 250}, {190, 270}, {100, 20}}) EXPECT_EQ(brightness_at(picture, lawn), 0);
}

TEST_F(Running, DrawingGoesOnWhileTheDetectorHangs) {
    std::atomic<bool> hang = false, hanging = false;
    const auto engine = start(scripted([&] {
        hanging = hang.load();
        hang.wait(true);
    }));
    ASSERT_TRUE(infers(*engine, 3));
    hang = true;
    EXPECT_TRUE(eventually([&] { return hanging.load(); }));
    EXPECT_TRUE(draws(*engine, 500ms));
    hang = false;
    hang.notify_all();
    EXPECT_TRUE(infers(*engine, 3));
}

TEST_F(Running, TheLightFadesWhenTheCameraGoesAndComesBackWithIt) {
    for (const bool returns : {false, true}) {
        const auto engine = start(scripted([] {}));
        ASSERT_TRUE(infers(*engine, 30));
        FlakyCamera::set(FlakyCamera::State::unplugged);
        ASSERT_TRUE(eventually([&] { return !engine->status().cameras[0].source.problem.empty(); }) &&
                    draws(*engine, 1s));
        if (returns) FlakyCamera::set(FlakyCamera::State::well);
        ASSERT_TRUE(!returns || infers(*engine, 60));
        EXPECT_EQ(brightness_at(engine->close_outputs().front(), {96, 72}), returns ? 255 : 0);
        FlakyCamera::set(FlakyCamera::State::well);
    }
}

TEST_F(Running, TheCpuCarriesOnAfterAGpuError) {
    int launches = 0;
    const auto engine = start({load().model, Backend::cuda, std::make_unique<ScriptedDetector>(1ms, [&] {
                                   if (++launches == 5) fail("CUDA failed: an illegal address");
                               })});
    ASSERT_TRUE(infers(*engine, 10));
    EXPECT_FALSE(engine->status().first_observer().on_gpu);
    EXPECT_THAT(engine->status().first_observer().reason, HasSubstr("illegal address"));
    EXPECT_THAT(messages.all.copy(), HasSubstr("the CPU carries on"));
}

using Failing = LiveFixture;

TEST_F(Failing, ADetectorThatThrowsOnEveryFrameIsNotHealthy) {
    ASSERT_TRUE(eventually([&] { return ask_status().word(2) == "ok"; }));
    const auto broken = std::make_shared<std::atomic<bool>>(true);
    const auto model = std::make_shared<const Model>(Model{.name = "mine.onnx", .names = {"thing"}});
    const auto at_launch = [broken] {
        if (*broken) fail("a layer has gone wrong");
    };
    live.engine().use(
        {{{live.engine().capture().source(),
           {observe_with({.model = model, .cpu = std::make_unique<ScriptedDetector>(1ms, at_launch)})}}}});
    EXPECT_TRUE(eventually([&] { return ask_status().word(2) == "detector: mine.onnx: a layer has gone wrong"; }));
    EXPECT_EQ(detector_health(take_snapshot(live)).level, Health::Level::bad);
    *broken = false;
    EXPECT_TRUE(eventually([&] { return ask_status().word(2) == "ok"; }));
    EXPECT_EQ(said().find("gone wrong"), said().rfind("gone wrong"));
}

TEST(LightDelay, AllowsForAnExposureThatIsChangedAfterCalibrating) {
    Calibration calibration{.light_delay = 30ms, .exposure_time = 16ms};
    const auto delay_at = [&](int exposure) {
        const Settings settings{.cameras = {{.source = "/dev/video0", .exposure = exposure}}};
        return output_setup({settings}, 0, {calibration}, {}).state.light_delay;
    };
    EXPECT_EQ(delay_at(160), 30ms);
    EXPECT_EQ(delay_at(40), 24ms);
    EXPECT_EQ(delay_at(-1), 30ms);
    calibration.exposure_time.reset();
    EXPECT_EQ(delay_at(40), 30ms);
}

TEST(Backend, AutoTakesTheQuickerAndSwitchesOnlyForAClearGain) {
    const Detectors both{.gpu = std::make_unique<ScriptedDetector>(1ms, [] {}), .gpu_note = "A card", .cpu_time = 10ms};
    EXPECT_TRUE(choose_backend(both, 9ms, std::nullopt).gpu);
    EXPECT_FALSE(choose_backend(both, 11ms, std::nullopt).gpu);
    EXPECT_TRUE(choose_backend(both, 11ms, true).gpu);
    EXPECT_TRUE(choose_backend(both, 39ms, std::nullopt, 4).gpu);
    EXPECT_FALSE(choose_backend(both, 9ms, false).gpu);
    EXPECT_EQ(choose_backend(both, 20ms, true).reason, "A card needs 20.0 ms a frame, the CPU 10.0 ms");
    EXPECT_EQ(choose_backend({.gpu_note = "no driver"}, {}, std::nullopt).reason, "no driver");
}

}  // namespace
}  // namespace followspot::test
