// Whatever has been changed in a running show, and whichever changes failed, it is as if it had been started with the
// last good settings. Also built with ThreadSanitizer.

#include <random>

#include "core/text.h"
#include "engine/snapshot.h"
#include "show/calibration_file.h"
#include "tests/engine/live_fixture.h"
#include "tests/support/onnx_builder.h"

namespace followspot::test {
namespace {

struct Change {
    std::string path;
    Value value;
    bool works = true;
};

class Changes : public LiveFixture, public testing::WithParamInterface<unsigned> {
protected:
    std::vector<Change> choices() {
        const auto words = [](const auto&... parts) { return Value(text(parts...)); };
        const PinholeModel lens{.size = {320, 180}, .focal = {300, 300}, .centre = {160, 90}, .position = {0, 0, 3}};
        Calibration rig{lens, lens};
        rig.projector.focal = {400, 400};
        save_calibration(scratch.path("rig.toml"), rig);
        const std::string broken = scratch.write("broken.onnx", "no model");
        return {
            {"camera.source", first.settings.cameras[0].source},
            {"camera.source", words("gst:videotestsrc pattern=ball ! video/x-raw,width=160,height=90,framerate=15/1")},
            {"camera.source", words("tuio:", tuio_port)},
            {"camera.source", words("tuio:", in_the_way.port()), false},
            {"camera.source", scratch.path("missing.avi"), false},
            {"model.file", words("blobs")},
            {"model.file", words("Floor")},
            {"model.file", scratch.write("tiny.onnx", tiny_onnx({}))},
            {"model.file", broken, false},
            {"camera.observers", words("")},
            {"camera.observers", words("floor, blobs")},
            {"camera.observers", words("blobs,", broken), false},
            {"output.calibration", words("")},
            {"output.calibration", scratch.path("rig.toml")},
            {"output.calibration", broken, false},
            {"output.size", words("160x90")},
            {"output.size", words("320x180")},
            {"network.osc_port", 1.0 * port},
            {"network.osc_port", 0.0},
            {"network.osc_port", 1.0 * in_the_way.port(), false},
            {"network.send", words("")},
            {"network.send", words("osc://", desk.address())},
            {"network.send", words("nowhere"), false},
            {"camera.mirror", true},
            {"camera.mirror", false},
            {"camera.rotate", words("90")},
            {"camera.crop", words("0.1,0.1,0.9,0.8")},
            {"detect.blob_level", 0.5},
            {"detect.threshold", 0.6},
            {"track.predict", false},
            {"output.trim_ms", 12.0},
            {"master.dimmer", 0.5},
            {"master.blackout", true},
            {"master.look", words("comets")}};
    }

    /// What the engine is doing, as far as it can be seen from outside and does not depend on its past.
    std::string state_of(LiveShow& show) {
        Engine& engine = show.engine();
        const EngineStatus status = engine.status();
        const RenderState state = engine.output().state();
        const Frame& frame = status.cameras[0].frame;
        const WorldState& world = *status.world;
        const Vec2 lit = Sightline{*world.venue, 0, world.framings[0]}.to_output({10, 20});
        std::string observers;
        for (const ObserverReport& observer : status.cameras[0].observers)
            observers += observer.name + observer.failure + ' ';
        const auto is_taken = [](int number) {
            return error_from([&] { UdpSocket(UdpSocket::Role::listen, loopback(number)); }) != "no error";
        };
        return text("image ", frame.size.width, 'x', frame.size.height, ", observers ", observers, "with ",
                    world.class_names->size(), " classes, light at ", fixed(lit.x, 4), ',', fixed(lit.y, 4),
                    ", prediction ", world.prediction.on, ", output ", engine.output().size().width, ", dimmer ",
                    state.master.dimmer, ", blackout ", state.master.blackout, ", delay ", to_ms(state.light_delay),
                    ", cue ", show.show().current_look(), ", ports ", is_taken(port), is_taken(tuio_port));
    }

    /// Once it has observed for a while since now.
    std::string steady_state_of(LiveShow& show) {
        EXPECT_TRUE(settle(show));
        const TimePoint since = Clock::now();
        std::string state;
        int repeats = 0;
        EXPECT_TRUE(run_until(show, [&] {
            repeats = std::exchange(state, state_of(show)) == state ? repeats + 1 : 0;
            return repeats > 20 && show.engine().status().world->exposure > since + 300ms;
        }));
        return state;
    }

    Peer in_the_way;
    int tuio_port = free_port();
};

TEST_P(Changes, EndAsAFreshStartFromTheLastGoodSettings) {
    std::minstd_rand random(GetParam());
    const std::vector<Change> all = choices();
    Show good = first;
    std::string history;
    for (int count = 0; count < 24; ++count) {
        const Change& change = all[random() % all.size()];
        // A source that brings its own objects loads no model, so a bad one would come to light only later.
        if (change.path == "model.file" && !change.works && good.settings.cameras[0].source.starts_with("tuio:"))
            continue;
        if (change.path == "camera.source" && value_text(change.value).starts_with("tuio:"))
            set("model.file", good.settings.model);
        history += text(change.path, " = ", value_text(change.value), "\n");
        // Values that are overtaken while they are being loaded must leave no trace.
        for (const Change& other : all) {
            if (change.works && other.path == change.path && random() % 2 == 0) set(other.path, other.value);
        }
        set(change.path, change.value);
        if (change.works) control_at(good, change.path).assign(change.value);
        ASSERT_TRUE(settle(live)) << history;
        ASSERT_TRUE(soon([&] { return !change.works || running() == good.settings; })) << history << said();
        ASSERT_EQ(running(), good.settings) << history << said();
    }
    const std::string changed = steady_state_of(live);

    set("network.osc_port", 0.0);
    set("camera.source", first.settings.cameras[0].source);
    ASSERT_TRUE(soon([&] { return state_of(live).ends_with("ports 00"); }));
    live.stop();
    LiveShow fresh(good, headless_options(), messages.notify());
    EXPECT_EQ(steady_state_of(fresh), changed) << history;
}

INSTANTIATE_TEST_SUITE_P(Seeds, Changes, testing::Range(1U, 7U));

using Crowded = LiveFixture;

TEST_F(Crowded, CommandsFromEveryThreadAtOnceAllTakeEffect) {
    set("camera.observers", "floor");
    set("network.send", "tuio://" + desk.address());
    std::atomic<bool> done = false;
    std::jthread other([&] {
        const Peer second_desk;
        for (int i = 0; !done; ++i, std::this_thread::sleep_for(10ms)) {
            second_desk.send(port, {"/followspot/dimmer", {i % 10 / 10.0}});
            second_desk.send(port, {"/followspot/camera/mirror", {i / 20 % 2}});
            second_desk.send(port, {"/followspot/status", {}});
            live.execute(GoToCue{i / 10 % 3});
        }
    });
    for (const char* size : {"160x90", "320x180", "96x54"}) {
        set("output.size", size);
        set("detect.blob_level", size[0] / 100.0);
        live.execute(LockTo{status().tracks_seen});
        const std::uint64_t before = status().run.inferences.count;
        EXPECT_TRUE(soon([&] { return take_snapshot(live).status.run.inferences.count > before + 20; }));
    }
    done = true;
    other.join();
    EXPECT_TRUE(soon([&] { return live.control()->is_settled() && running() == live.show().settings; }));
    EXPECT_EQ(live.engine().output().size(), (Size{96, 54}));
}

}  // namespace
}  // namespace followspot::test
