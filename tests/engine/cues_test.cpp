#include "show/cues.h"

#include "engine/snapshot.h"
#include "tests/engine/live_fixture.h"

namespace followspot::test {
namespace {

using testing::HasSubstr;

class Cues : public LiveFixture {
protected:
    /// All dark but the one at `lit`, and numbered 1.5, 2.5 and so on.
    void open(std::size_t count, std::size_t lit, const std::function<void(Show&)>& adjust = [](Show&) {}) {
        Show show{first.settings, {}};
        for (std::size_t place = 0; place < count; ++place)
            show.looks.push_back({.name = text("look ", place + 1), .fade_s = 0, .number = text(place + 1, ".5")});
        show.looks[lit].layers = {{}};
        show.settings.look.clear();
        adjust(show);
        live.execute(OpenShow{show});
    }

    /// The numbers of the running cue and the next.
    std::string ask_cues() {
        desk.send(port, {"/followspot/status/cue", {}});
        std::string answer;
        desk.hears([&](const OscMessage& message) {
            answer = text(message.word(0), " then ", message.word(2));
            return message.address == "/followspot/status/cue";
        });
        return answer;
    }
};

TEST_F(Cues, ADeskFiresThemByNumberOrAsBeforeByPlace) {
    open(1000, 899);
    desk.send(port, {"/followspot/cue/900.5/start", {}});
    EXPECT_EQ(ask_cues(), "900.5 then 901.5");
    EXPECT_TRUE(soon([&] { return is_lit(); }));
    desk.send(port, {"/followspot/cue", {3}});
    desk.send(port, {"/followspot/cue/20.50/load", {}});
    EXPECT_EQ(ask_cues(), "3.5 then 20.5");
    EXPECT_TRUE(soon([&] { return !is_lit(); }));
    desk.send(port, {"/followspot/go", {}});
    desk.send(port, {"/followspot/cue/7.5/start", {0}});
    desk.send(port, {"/followspot/cue/7/start", {}});
    EXPECT_EQ(ask_cues(), "20.5 then 21.5");
    EXPECT_THAT(said(), HasSubstr("there is no cue 7"));
}

TEST_F(Cues, WaitsAndFollowsRunWithNobodyThere) {
    open(3, 2, [](Show& show) { show.looks[0].follow_s = show.looks[1].wait_s = show.looks[1].follow_s = 0.05; });
    const std::shared_ptr<const Show> document = live.control()->document;
    EXPECT_TRUE(eventually([&] { return live.control()->cues.running == 2 && is_lit(); }));
    EXPECT_EQ(live.show().settings.look, "look 3");
    EXPECT_EQ(live.control()->document, document);
}

TEST_F(Cues, AFadeOutDarkensEvenTheSearchLightUntilTheNextCue) {
    open(2, 0, [](Show& show) {
        show.settings.search_light = 1;
        show.settings.fade_out_s = 0.1;
    });
    ASSERT_TRUE(soon([&] { return is_lit(); }));
    desk.send(port, {"/followspot/fade_out", {}});
    EXPECT_TRUE(soon([&] { return !centre_of_light(live.output_picture()); }));
    EXPECT_EQ(live.show().settings.dimmer, 1);
    live.execute(StepCues{1});
    EXPECT_TRUE(soon([&] { return is_lit(); }));
}

TEST_F(Cues, TrimMovesTheLight) {
    ASSERT_TRUE(soon([&] { return is_lit(); }));
    set("output.trim_x", 25.0);
    EXPECT_TRUE(soon([&] { return !is_lit() && is_lit(patches[0] + Vec2{80, 0}); }));
}

TEST(CameraLight, IsNotGreenWhileAnotherSourceIsOpening) {
    Snapshot snapshot{.sensor = make_frame({1, 1}, 1, {255})};
    EXPECT_EQ(camera_health(snapshot).level, Health::Level::good);
    snapshot.pending = {{"camera.source", ""}};
    EXPECT_EQ(camera_health(snapshot).level, Health::Level::doubtful);
    EXPECT_THAT(camera_health(snapshot).words, HasSubstr("Opening"));
}

}  // namespace
}  // namespace followspot::test
