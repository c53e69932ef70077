// Qt and GLFW in one process. Runs under Xvfb, and is also built with AddressSanitizer.

#include <gtest/gtest.h>

#include "app/console/console.h"
#include "engine/live_show.h"
#include "tests/support/files.h"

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
    LiveShow live{document.saved(),
                  {.make_gl = [](const Settings&) { return make_desktop_gl({}); }, .previews = true},
                  messages.notify()};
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
        Show show = live.show();
        show.settings.output_size.width += 2;
        live.apply(show);
        const std::uint64_t before = live.engine().status().run.frames.count;
        run([&] { return live.engine().status().run.frames.count == before; });
    }
    EXPECT_EQ(live.engine().output_size().width, 64 + 2 * cycles / whole_engine_every);
}

TEST_F(QtAndGlfw, AConsoleThatIsBlockedPausesNothing) {
    run([&] {
        const RunStatistics before = live.engine().status().run;
        EXPECT_TRUE(eventually([&] {
            const RunStatistics now = live.engine().status().run;
            return now.elapsed > before.elapsed + 2s && now.inferences.count > before.inferences.count + 5;
        }));
        return false;
    });
}

}  // namespace
}  // namespace followspot::test
