// Qt and GLFW in one process. Runs under Xvfb, and is also built with AddressSanitizer.

#include <gtest/gtest.h>

#include "app/console/console.h"
#include "engine/live_show.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"

namespace followspot::test {
namespace {

class QtAndGlfw : public testing::Test {
protected:
    QtAndGlfw() {
        for (const char* folder : {"XDG_CONFIG_HOME", "XDG_STATE_HOME"})
            setenv(folder, scratch.path(folder).c_str(), 1);
        qt = start_qt();
    }

    void run(const std::function<bool()>& keep_running) {
        run_console({live, document, queue, messages.notify(), [&] { return live.poll() && keep_running(); }, {}});
    }

    Scratch scratch;
    Messages messages;
    MessageQueue queue;
    ShowDocument document{
        {},
        {{"camera.source", "gst:videotestsrc pattern=ball ! video/x-raw,width=64,height=48,framerate=10/1"},
         {"model.file", "blobs"},
         {"output.size", "64x48"},
         {"output.rate", 20.0}},
        messages.notify()};
    LiveShow live{
        document.saved(), {{.previews = true}, [](const Settings&) { return make_desktop_gl({}); }}, messages.notify()};
    std::shared_ptr<void> qt;
};

TEST_F(QtAndGlfw, TheProjectorsWindowOpensAndClosesTwoHundredTimesUnderTheConsole) {
    constexpr int cycles = 200, whole_engine_every = 20;
    int done = 0;
    run([&] {
        const std::unique_ptr<GlContext> window = live.gl().make_output({64, 48});
        live.gl().poll_events();
        return ++done < cycles;
    });
    for (done = 0; done < cycles; done += whole_engine_every) {
        live.execute(SetValue{"output.size", text(live.engine().output().size().width + 2, "x48")});
        live.poll();
        const std::uint64_t before = live.engine().status().run.frames.count;
        run([&] { return live.engine().status().run.frames.count == before; });
    }
    EXPECT_EQ(live.engine().output().size().width, 64 + 2 * cycles / whole_engine_every);
}

TEST_F(QtAndGlfw, ABlackoutOverOscDarkensTheOutputWhileTheConsoleIsBlocked) {
    const int port = free_port();
    live.execute(SetValue{"network.osc_port", 1.0 * port});
    const auto is_lit = [&] { return centre_of_light(live.output_picture()).has_value(); };
    run([&] { return !live.control()->is_settled() || !is_lit(); });
    run([&] {
        // Nothing in here lets the console's thread handle an event, or poll the show.
        const RunStatistics before = live.engine().status().run;
        Peer().send(port, {"/followspot/blackout", {1}});
        EXPECT_TRUE(eventually([&] { return !is_lit(); }));
        EXPECT_TRUE(eventually([&] {
            const RunStatistics now = live.engine().status().run;
            return now.elapsed > before.elapsed + 2s && now.inferences.count > before.inferences.count + 5;
        }));
        EXPECT_FALSE(is_lit());
        Peer().send(port, {"/followspot/blackout", {0}});
        EXPECT_TRUE(eventually(is_lit));
        return false;
    });
}

}  // namespace
}  // namespace followspot::test
