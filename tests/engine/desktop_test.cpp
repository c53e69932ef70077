// Runs under Xvfb with a window manager: see with_display.

#include <gmock/gmock.h>

#include <future>

#include "core/text.h"
#include "engine/live_show.h"
#include "tests/support/files.h"
#include "tests/support/onnx_builder.h"
#include "tests/support/program.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

std::string window_named(const std::string& pattern) {
    return std::string(
        trimmed(run_program({"timeout", "60", "xdotool", "search", "--sync", "--onlyvisible", "--name", pattern}).out));
}

class Desktop : public testing::Test {
protected:
    Scratch scratch;
    Messages messages;
    Settings settings{.cameras = {{.source = "gst:videotestsrc pattern=ball"}},
                      .model = scratch.write("tiny.onnx", tiny_onnx({})),
                      .backend = "cpu",
                      .outputs = {{.size = {160, 90}}}};
};

TEST_F(Desktop, TheDriverIsToldWhatToSyncToBeforeOpenGlStarts) {
    for (const char* name : {"__GL_SYNC_DISPLAY_DEVICE", "__GL_MaxFramesAllowed", "__NV_PRIME_RENDER_OFFLOAD"})
        unsetenv(name);
    // With an impossible driver no context can start, so whatever is set by then was set before.
    setenv("MESA_GL_VERSION_OVERRIDE", "2.1", 1);
    EXPECT_THAT(error_from([] { make_desktop_gl({"screen"}); }), HasSubstr("no usable OpenGL"));
    unsetenv("MESA_GL_VERSION_OVERRIDE");
    EXPECT_STREQ(std::getenv("__GL_SYNC_DISPLAY_DEVICE"), "screen");
    EXPECT_STREQ(std::getenv("__GL_MaxFramesAllowed"), "1");
    EXPECT_EQ(std::getenv("__NV_PRIME_RENDER_OFFLOAD"), nullptr);
    EXPECT_THAT(error_from([] { make_desktop_gl({"HDMI-9"}); }),
                HasSubstr("no display named HDMI-9; there is: screen"));
}

TEST_F(Desktop, TheProjectorDrawsWhileTheMainThreadHangs) {
    LiveShow live({settings}, {.make_gl = [](const Settings&) { return make_desktop_gl({}); }}, messages.notify());
    Engine& engine = live.engine();
    EXPECT_TRUE(eventually([&] { return engine.status().run.elapsed > 2s; }));
    EXPECT_FALSE(engine.status().run.vsync);
}

TEST_F(Desktop, AFullScreenProjectorStaysUpThroughAHundredFocusChanges) {
    auto show = std::async([&] {
        return run_followspot({"--source", settings.cameras[0].source, "--model", settings.model, "--display", "screen",
                               "--output-size", "160x90", "--seconds", "200", "--frames-csv", scratch.path("f.csv")});
    });
    const std::string projector = window_named("^Followspot projector$"), console = window_named("^Followspot$");
    EXPECT_THAT(run_program({"xprop", "-id", projector, "_NET_WM_STATE"}).out, HasSubstr("FULLSCREEN"));
    for (int change = 0; change < 100; change += 2) {
        ASSERT_EQ(run_program({"timeout", "20", "xdotool", "windowactivate", "--sync", projector, "windowactivate",
                               "--sync", console})
                      .status,
                  0);
        ASSERT_THAT(run_program({"xprop", "-id", projector, "WM_STATE"}).out, HasSubstr("Normal"));
    }
    const std::uintmax_t logged = size_of_file(scratch.path("f.csv"));
    EXPECT_TRUE(eventually([&] { return size_of_file(scratch.path("f.csv")) > logged; }));
    run_program({"xdotool", "windowactivate", "--sync", projector, "key", "Escape", "ctrl+q"});
    EXPECT_EQ(show.get().status, 0);
}

}  // namespace
}  // namespace followspot::test
