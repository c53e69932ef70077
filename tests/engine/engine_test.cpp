#include <gmock/gmock.h>

#include "engine/setup.h"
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
    EngineSetup setup() {
        EngineSetup parts = basic_setup(settings, *gl);
        parts.detectors = load_detectors(settings);
        parts.source = open_source(settings, {}, messages.notify());
        return parts;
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
    Settings settings{.source = FlakyCamera::source,
                      .model = scratch.write("first.onnx", tiny_onnx({})),
                      .backend = "cpu",
                      .output_size = {192, 144}};
};

TEST_F(Running, LightLandsOnTheWalkersOfARealVideo) {
    REQUIRE_DATA();
    settings = {.source = data("video/vtest.avi"),
                .model = data("models/yolo-fastest-1.1-xl.cfg"),
                .backend = "cpu",
                .classes = "Person",
                .output_size = {384, 288},
                .rate_hz = 30};
    Engine engine(*gl, setup(), messages.notify());
    ASSERT_TRUE(infers(engine, 25));
    const Frame picture = engine.stop();
    const InferenceStatus found = engine.status().inference;
    int walkers = 0;
    for (const Track& track : found.tracks) {
        EXPECT_EQ(found.model->names[track.class_id], "person");
        if (track.detection < 0 || place(track, track.seen + 2 * fade_time).opacity < 1) continue;
        EXPECT_GT(brightness_at(picture, track.measured.centre() * 0.5), 200);
        ++walkers;
    }
    EXPECT_GE(walkers, 2);
    for (const Vec2 lawn : {Vec2{40, 250}, {190, 270}, {100, 20}}) EXPECT_EQ(brightness_at(picture, lawn), 0);
}

TEST_F(Running, DrawingGoesOnWhileTheDetectorHangs) {
    std::atomic<bool> hang = false, hanging = false;
    EngineSetup parts = setup();
    parts.detectors->cpu = std::make_unique<ScriptedDetector>(1ms, [&] {
        hanging = hang.load();
        hang.wait(true);
    });
    Engine engine(*gl, std::move(parts), messages.notify());
    ASSERT_TRUE(infers(engine, 3));
    hang = true;
    EXPECT_TRUE(eventually([&] { return hanging.load(); }));
    EXPECT_TRUE(draws(engine, 500ms));
    hang = false;
    hang.notify_all();
    EXPECT_TRUE(infers(engine, 3));
}

TEST_F(Running, TheLightFadesWhenTheCameraGoesAndComesBackWithIt) {
    for (const bool returns : {false, true}) {
        EngineSetup parts = setup();
        parts.detectors->cpu = std::make_unique<ScriptedDetector>(1ms, [] {});
        Engine engine(*gl, std::move(parts), messages.notify());
        ASSERT_TRUE(infers(engine, 30));
        FlakyCamera::set(FlakyCamera::State::unplugged);
        ASSERT_TRUE(eventually([&] { return !engine.status().source.problem.empty(); }) && draws(engine, 1s));
        if (returns) FlakyCamera::set(FlakyCamera::State::well);
        ASSERT_TRUE(!returns || infers(engine, 60));
        EXPECT_EQ(brightness_at(engine.stop(), {96, 72}), returns ? 255 : 0);
        FlakyCamera::set(FlakyCamera::State::well);
    }
}

TEST_F(Running, TheCpuCarriesOnAfterAGpuError) {
    int launches = 0;
    EngineSetup parts = setup();
    parts.detectors = Detectors{parts.detectors->model, Backend::cuda, std::make_unique<ScriptedDetector>(1ms, [&] {
                                    if (++launches == 5) fail("CUDA failed: an illegal address");
                                })};
    Engine engine(*gl, std::move(parts), messages.notify());
    ASSERT_TRUE(infers(engine, 10));
    EXPECT_FALSE(engine.status().inference.on_gpu);
    EXPECT_THAT(engine.status().inference.reason, HasSubstr("illegal address"));
    EXPECT_THAT(messages.all.copy(), HasSubstr("the CPU carries on"));
}

TEST_F(Running, AModelThatLoadsTakesOverAndOneThatDoesNotLeavesTheOld) {
    Engine engine(*gl, setup(), messages.notify());
    const auto change_to = [&](const std::string& name, const TinyExport& how) {
        settings.model = scratch.write(name, tiny_onnx(how));
        EXPECT_TRUE(engine.change_model([&](const GpuTurn& turn) { return load_detectors(settings, {}, turn); }));
        EXPECT_TRUE(eventually([&] { return !engine.status().loading_model; }) && infers(engine, 3));
        return engine.status().inference.model->name;
    };
    EXPECT_EQ(change_to("newer.onnx", {.activation = "Wobble"}), "first.onnx");
    EXPECT_THAT(messages.all.copy(), HasSubstr("newer.onnx: operator 'Wobble' in layer"));
    EXPECT_EQ(change_to("second.onnx", {}), "second.onnx");
}

TEST(Backend, AutoTakesTheQuickerAndSwitchesOnlyForAClearGain) {
    const Detectors both{.gpu = std::make_unique<ScriptedDetector>(1ms, [] {}), .gpu_note = "A card", .cpu_time = 10ms};
    EXPECT_TRUE(choose_backend(both, 9ms, std::nullopt).gpu);
    EXPECT_FALSE(choose_backend(both, 11ms, std::nullopt).gpu);
    EXPECT_TRUE(choose_backend(both, 11ms, true).gpu);
    EXPECT_FALSE(choose_backend(both, 9ms, false).gpu);
    EXPECT_EQ(choose_backend(both, 20ms, true).reason, "A card needs 20.0 ms a frame, the CPU 10.0 ms");
    EXPECT_EQ(choose_backend({.gpu_note = "no driver"}, {}, std::nullopt).reason, "no driver");
}

}  // namespace
}  // namespace followspot::test
