#include <gmock/gmock.h>
#include <sys/mman.h>

#include "app/kiosk/kiosk_show.h"
#include "app/kiosk/overlay.h"
#include "app/kiosk/watchdog.h"
#include "app/run/log.h"
#include "core/descriptor.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

class Watched : public testing::Test {
protected:
    Watched() { watchdog.started(now); }

    /// The first complaint in this much time, with this pulse or none.
    std::string after(Duration time, const std::optional<Heartbeat>& pulse) {
        for (const TimePoint end = now + time; now < end && watchdog.complaint(now).empty();) {
            now += 100ms;
            if (pulse) watchdog.feel(*pulse, now);
        }
        return watchdog.complaint(now);
    }

    Duration restart() {
        const Duration wait = watchdog.failed(now) - now;
        now += wait;
        watchdog.started(now);
        return wait;
    }

    const Heartbeat healthy{.frames = 12, .patience = 5s};
    TimePoint now{24h * 90};
    Watchdog watchdog;
};

TEST_F(Watched, OnlyFramesCountAsProgress) {
    EXPECT_EQ(after(1min, std::nullopt), "");
    EXPECT_EQ(after(1h, healthy), "");
    EXPECT_EQ(after(6s, Heartbeat{.patience = 5s}), "no frame has been drawn for 5 s");
    watchdog.excuse(now);
    EXPECT_EQ(after(1s, healthy), "");
    EXPECT_EQ(after(6s, std::nullopt), "the engine has not answered for 5 s");
    restart();
    EXPECT_THAT(after(3min, std::nullopt), HasSubstr("has not started"));
}

TEST_F(Watched, AHungDetectorCountsThoughFramesGoOn) {
    EXPECT_EQ(after(1s, Heartbeat{.frames = 12, .inference_silence = 4s, .patience = 5s}), "");
    EXPECT_THAT(after(1s, Heartbeat{.frames = 12, .inference_silence = 6s, .patience = 5s}),
                HasSubstr("detector has hung"));
}

TEST_F(Watched, ACudaErrorRestartsOnceAndThenTheCpuCarriesOnForAWhile) {
    const Heartbeat on_the_cpu{.frames = 12, .patience = 5s, .gpu_failed = true};
    EXPECT_EQ(after(1s, on_the_cpu), "CUDA has failed");
    restart();
    EXPECT_EQ(after(5min, on_the_cpu), "");
    EXPECT_EQ(after(1h, on_the_cpu), "CUDA has failed");
}

TEST_F(Watched, RestartsBackOffUntilOneRunsWell) {
    const Duration first = restart();
    EXPECT_GT(restart(), first);
    for (int i = 0; i < 100; ++i) EXPECT_LT(restart(), 5s);
    EXPECT_EQ(watchdog.false_starts(), 102);
    after(1min, healthy);
    EXPECT_EQ(restart(), first);
    EXPECT_EQ(watchdog.false_starts(), 0);
}

TEST(KioskLog, EachHourHasItsOwnMinimum) {
    HourTally tally;
    tally.add({.frames = 50, .missed = 3, .output_ms = 500, .slowest_frame_ms = 40});
    tally.count_restart();
    tally.add({.frames = 50, .output_ms = 500, .slowest_frame_ms = 10});
    EXPECT_EQ(tally.take(), "minimum 25.0 FPS, average 100.0, 100 frames, 3 missed, 1 restarts");
    tally.add({.frames = 1, .output_ms = 10, .slowest_frame_ms = 10});
    EXPECT_THAT(tally.take(), HasSubstr("minimum 100.0 FPS"));
}

TEST(KioskLog, ItRotatesAndKeepsTheNewest) {
    const Scratch scratch;
    for (int boot = 0; boot < 3; ++boot) {
        const Notify log = make_rotating_log(scratch.path("state/kiosk.log"), 1000);
        for (int line = 0; line < 100; ++line) log(Severity::warning, text("{} ", boot, " ", line));
    }
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(scratch.path("state"))) {
        EXPECT_LE(entry.file_size(), 1000);
        ++files;
    }
    EXPECT_EQ(files, 5);
    EXPECT_THAT(contents(scratch.path("state/kiosk.log")), testing::EndsWith(" warning: {} 2 99\n"));
}

class LastGood : public testing::Test {
protected:
    void write(const std::string& model) const {
        scratch.write("shows/a.toml", text("format = 1\n[model]\nfile = \"", model, "\"\n"));
    }

    /// As at power-on. Any model but missing.onnx starts.
    std::string boot(std::size_t turn = 0) {
        kiosk.emplace(scratch.path("shows/a.toml"), Overrides{{"master.dimmer", 0.5}},
                      ShowCopies(scratch.path("shows/a.toml"), scratch.path("state"), memory, messages.notify()),
                      messages.notify());
        const auto start = [&](const Show& show) {
            if (show.settings.model.ends_with("missing.onnx")) fail("no such model");
            running = show;
        };
        kiosk->open(start, turn);
        return run();
    }

    std::string run(int steps = 20) {
        for (int step = 0; step < steps; ++step) {
            now += 200ms;
            running = kiosk->poll(running, now).value_or(running);
            kiosk->runs(now, !running.settings.model.ends_with("missing.onnx"), true);
        }
        return std::filesystem::path(running.settings.model).lexically_relative(scratch.path("shows"));
    }

    Scratch scratch;
    Messages messages;
    std::optional<KioskShow> kiosk;
    Show running;
    TimePoint now;
    int memory = -1;
};

TEST_F(LastGood, ABrokenFileFallsBackUntilItIsMended) {
    write("\"");
    EXPECT_THAT(error_from([&] { boot(); }), HasSubstr("a.toml"));
    write("first.onnx");
    EXPECT_EQ(boot(), "first.onnx");
    write("edited.onnx");
    EXPECT_EQ(run(), "edited.onnx");
    for (const char* broken : {"format = 1\n[model", ""}) {
        scratch.write("shows/a.toml", broken);
        EXPECT_EQ(boot(), "edited.onnx");
        EXPECT_EQ(contents(scratch.path("shows/a.toml")), broken);
    }
    EXPECT_EQ(running.settings.dimmer, 0.5);
    EXPECT_THAT(messages.all.copy(), HasSubstr("the last good show runs instead"));
    write("mended.onnx");
    EXPECT_EQ(run(), "mended.onnx");
}

TEST_F(LastGood, AnEditThatRanButCannotStartIsPassedOver) {
    write("first.onnx");
    boot();
    write("missing.onnx");
    run();
    EXPECT_EQ(boot(), "first.onnx");
    write("crashes.onnx");
    EXPECT_EQ(boot(1), "first.onnx");
}

TEST_F(LastGood, AKeepOutSurvivesALaterEditThatCannotStart) {
    const auto write_with_keep_out = [&](const char* model) {
        scratch.write("shows/a.toml",
                      text("format = 1\n[model]\nfile = '", model, "'\n[[outputs]]\nkeep_out = '0,0,0.2,1'\n"));
    };
    write("first.onnx");
    boot();
    write_with_keep_out("first.onnx");
    run();
    write_with_keep_out("missing.onnx");
    run();
    for (int restart = 0; restart < 2; ++restart) {
        EXPECT_EQ(boot(), "first.onnx");
        EXPECT_EQ(running.settings.outputs[0].keep_out, "0,0,0.2,1");
    }
}

TEST_F(LastGood, AKeepOutThatCameWithAWrongModelHoldsInTheCopyUntilTheModelIsThere) {
    write("first.onnx");
    boot();
    scratch.write("shows/a.toml", "format = 1\nmodel.file = 'missing.onnx'\n[[outputs]]\nkeep_out = '0,0,0.2,1'\n");
    run();
    const std::string newest = contents(scratch.path("shows/a.toml"));
    for (const std::string& content : {newest, std::string("["), std::string("[["), newest}) {
        scratch.write("shows/a.toml", content);
        EXPECT_EQ(boot(), "first.onnx");
        EXPECT_EQ(running.settings.outputs[0].keep_out, "0,0,0.2,1");
    }
    running.settings.dimmer = 0;
    scratch.write("shows/missing.onnx", "");
    EXPECT_EQ(run(), "missing.onnx");
    EXPECT_EQ(running.settings.dimmer, 0);
}

TEST_F(LastGood, AnEditCountsAtOnceAndOneThatCrashesIsPassedOver) {
    write("first.onnx");
    boot();
    write("edited.onnx");
    ASSERT_EQ(run(2), "edited.onnx");
    EXPECT_EQ(ShowCopies(scratch.path("shows/a.toml"), scratch.path("state"), -1, {}).texts().at(1),
              contents(scratch.path("shows/a.toml")));
    EXPECT_EQ(boot(1), "first.onnx");
}

TEST_F(LastGood, ItNeedsNoDiskWhileTheSupervisorLivesAndIsSavedOnceThereIsOne) {
    const Descriptor held(memfd_create("copies", 0));
    memory = held.get();
    scratch.write("state", "no folder");
    write("first.onnx");
    boot();
    write("\"");
    EXPECT_EQ(boot(), "first.onnx");
    EXPECT_THAT(messages.all.copy(), HasSubstr("may not outlast a power cut"));
    std::filesystem::remove(scratch.path("state"));
    run();
    memory = -1;
    EXPECT_EQ(boot(), "first.onnx");
}

TEST(Overlay, OneLateFrameShowsBesideAMillionGoodOnes) {
    Typeface face("monospace");
    EngineStatus status{.run = {.frame_times = {{8.3, 1'000'000}}, .period = 8333us}};
    const auto red_pixels = [&] {
        const Frame picture = draw_overlay(face, status, 120, {1920, 1080});
        int count = 0;
        for (int i = 0; i < picture.size.width * picture.size.height; ++i)
            count += picture.row(0)[4L * i] == 255 && picture.row(0)[4L * i + 1] < 128 ? 1 : 0;
        return count;
    };
    EXPECT_EQ(red_pixels(), 0);
    status.run.frame_times.push_back({5000, 1});
    EXPECT_GT(red_pixels(), 20);
}

}  // namespace
}  // namespace followspot::test
