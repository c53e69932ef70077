// Runs under Xvfb with a window manager: see with_display.

#include <gmock/gmock.h>

#include <thread>

#include "core/error.h"
#include "gpu/backdrop.h"
#include "gpu/gl_context.h"
#include "tests/support/files.h"
#include "tests/support/program.h"
#include "tests/support/screen.h"

namespace followspot::test {
namespace {

constexpr const char *title = "Followspot projector", *whole_screen = "0,0 1366x768";

// The window manager knows only the real screen, so that plays the projector.
const DisplayInfo projector{.connector = "HDMI-1", .edid = {"Beamer", "7"}, .size = {1366, 768}, .refresh_hz = 120};
const DisplayInfo laptop{.connector = "eDP-1", .size = {640, 360}, .refresh_hz = 60, .primary = true};

bool comes_to(GlSystem& gl, const std::function<bool()>& condition) {
    return eventually([&] {
        gl.poll_events();
        return condition();
    });
}

TEST(Output, ItFollowsFiftyReplugsAndNeverTakesTheLaptop) {
    std::vector<DisplayInfo> displays{laptop, projector};
    const std::unique_ptr<GlSystem> gl = make_desktop_gl({.displays = [&] { return displays; }});
    const std::unique_ptr<GlContext> output = gl->make_output(gl->natural_size());
    const std::jthread drawing([&](const std::stop_token& stop) {
        const CurrentContext current(*output);
        for (; !stop.stop_requested(); std::this_thread::sleep_for(30ms)) output->swap();
    });
    for (int cycle = 0; cycle < 50; ++cycle) {
        displays = {projector, laptop};
        ASSERT_TRUE(comes_to(*gl, [] { return place_of(title) == whole_screen; })) << cycle;
        EXPECT_EQ(output->refresh_hz(), 120);
        displays = {laptop};
        gl->poll_events();
        EXPECT_TRUE(gl->waits_for_display());
        ASSERT_TRUE(comes_to(*gl, [] { return place_of(title) == "hidden"; })) << cycle;
    }
    EXPECT_FALSE(output->wants_to_close());
}

TEST(Output, EachOfTwoHasItsOwnDisplayAndOneThatIsUnpluggedLeavesTheOther) {
    const DisplayInfo left{.connector = "DP-1", .size = {600, 400}, .refresh_hz = 60};
    const DisplayInfo right{.connector = "DP-2", .left = 600, .size = {700, 500}, .refresh_hz = 120};
    std::vector<DisplayInfo> displays{laptop, left, right};
    EXPECT_EQ(error_from([&] { assign_displays(displays, {"DP-1", "dp-1"}, false); }),
              "outputs 1 and 2 are both on the display DP-1; give each its own");
    const std::unique_ptr<GlSystem> gl =
        make_desktop_gl({.display = "DP-1", .displays = [&] { return displays; }, .further_displays = {""}});
    const std::unique_ptr<GlContext> first = gl->make_output(gl->natural_size(0), 0),
                                     second = gl->make_output(gl->natural_size(1), 1);
    EXPECT_EQ(gl->natural_size(1), right.size);
    EXPECT_EQ(first->refresh_hz(), 60);
    EXPECT_EQ(second->refresh_hz(), 120);
    displays = {laptop, left};
    gl->poll_events();
    EXPECT_TRUE(second->is_away());
    EXPECT_FALSE(first->is_away() || gl->waits_for_display());
}

/// Whether the projector's window is the topmost, once the operator has gone to work in another.
void expect_topmost_beside_a_console(const DisplayInfo& display, bool topmost) {
    const std::unique_ptr<GlSystem> gl = make_desktop_gl({.displays = [&] { return std::vector{laptop, display}; }});
    const std::unique_ptr<GlContext> output = gl->make_output(gl->natural_size());
    ASSERT_TRUE(eventually([&] { return top_window() == output->x_window(); }));
    // GNOME also waits to see a hundred whole frames.
    const std::jthread drawing([&](const std::stop_token& stop) {
        const CurrentContext current(*output);
        for (; !stop.stop_requested(); std::this_thread::sleep_for(30ms)) output->swap();
    });
    const std::unique_ptr<GlSystem> desk = make_desktop_gl({.display = "window"});
    const std::unique_ptr<GlContext> console = desk->make_output({320, 180});
    ASSERT_TRUE(eventually([&] {
        run_program({"xdotool", "windowactivate", text(console->x_window())});
        return run_program({"xdotool", "getactivewindow"}).out == text(console->x_window(), "\n");
    }));
    EXPECT_TRUE(eventually([&] { return top_window() == (topmost ? output : console)->x_window(); }));
    // Only a window manager that composites, such as GNOME's, can make this fail.
    EXPECT_TRUE(eventually([&] { return !topmost || !is_composited(output->x_window()); }));
}

TEST(Output, ItStaysTopmostSoThatGnomeDoesNotCompositeIt) {
    DisplayInfo part_of_screen = projector;
    part_of_screen.size.width /= 2;
    expect_topmost_beside_a_console(part_of_screen, true);
}

TEST(Output, OnTheOnlyDisplayItLetsTheConsoleComeInFront) {
    expect_topmost_beside_a_console(projector, false);
}

TEST(Output, CompositingIsSeenOnTheWindowItself) {
    const std::unique_ptr<GlSystem> gl = make_desktop_gl({.display = "window"});
    const std::unique_ptr<GlContext> output = gl->make_output({320, 180});
    ASSERT_TRUE(comes_to(*gl, [] { return place_of(title) != "hidden"; }));
    EXPECT_FALSE(is_composited(output->x_window()));
    while_composited([&] { EXPECT_TRUE(is_composited(output->x_window())); });
}

TEST(Output, APanelIsKnownByItsConnectorType) {
    for (const std::string type : {"Panel", "HDMI"}) {
        set_connector_type(type);
        EXPECT_EQ(list_displays().at(0).panel, type == "Panel");
    }
}

TEST(Output, TheKiosksBackdropFollowsFiftyReplugs) {
    Backdrop backdrop;
    for (int cycle = 0; cycle < 100; ++cycle) {
        const bool plugged = cycle % 2 == 0;
        ASSERT_TRUE(eventually([&] {
            backdrop.follow(plugged ? std::optional(projector) : std::nullopt, Clock::now());
            return place_of("Followspot kiosk") == (plugged ? whole_screen : "hidden");
        })) << cycle;
    }
}

TEST(Output, KeysReachTheMainLoopAndOneSystemMayOverlapAnother) {
    std::unique_ptr<GlSystem> gl = make_desktop_gl({.display = "screen"});
    gl->make_output({64, 36});
    gl = make_desktop_gl({.display = "window", .escape_closes = false});
    const std::unique_ptr<GlContext> output = gl->make_output({320, 180});
    ASSERT_TRUE(comes_to(*gl, [] { return place_of(title).ends_with(" 320x180"); }));
    run_program({"timeout", "20", "xdotool", "search", "--name", title, "windowactivate", "--sync"});
    run_program({"xdotool", "key", "b", "Escape", "ctrl+s", "F5"});
    std::vector<std::string> keys;
    comes_to(*gl, [&] {
        std::ranges::copy(gl->take_keys(), std::back_inserter(keys));
        return keys.size() >= 4;
    });
    EXPECT_THAT(keys, testing::ElementsAre("B", "Escape", "Ctrl+S", "F5"));
    EXPECT_FALSE(output->wants_to_close());
}

}  // namespace
}  // namespace followspot::test
