#include "show/cues.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "show/areas.h"
#include "show/cue_player.h"
#include "show/history.h"
#include "show/show_document.h"
#include "show/show_file.h"
#include "show/trim.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Show show_of(std::size_t cues) {
    Show show{.looks = {}};
    for (std::size_t place = 0; place < cues; ++place) show.looks.push_back({.name = text("look ", place + 1)});
    return show;
}

std::vector<std::string> numbers_of(const Show& show) {
    std::vector<std::string> numbers(show.looks.size());
    for (std::size_t place = 0; place < numbers.size(); ++place) numbers[place] = cue_number(show.looks, place);
    return numbers;
}

TEST(CueNumbers, ArePlacesUnlessGivenAndHaveOneSpelling) {
    const Show show = parse_show(
        "format = 1\nlooks = [{name = 'a'}, {name = 'b', number = '012.50'}, {name = 'c'}, {name = 'd', number = 0.5}]",
        ".");
    EXPECT_THAT(numbers_of(show), ElementsAre("1", "12.5", "3", "0.5"));
    EXPECT_EQ(place_of_number(show.looks, "12.500"), 1);
    EXPECT_EQ(place_of_number(show.looks, "3"), 2);
    EXPECT_THAT(error_from([&] { place_of_number(show.looks, "2"); }), HasSubstr("there is no cue 2"));
    for (const char* wrong : {"A1", "-1", "1e3", "1.2.3", "1.0001", "100000", "."})
        EXPECT_THAT(error_from([&] { checked_cue_number(wrong); }),
                    AllOf(HasSubstr(wrong), HasSubstr("not a cue number")));
}

TEST(CueNumbers, OneThatIsTakenIsRefusedByName) {
    Show show = show_of(3);
    EXPECT_THAT(error_from([&] { control_at(show, "looks.look 1.number").assign("3"); }),
                HasSubstr("the cue number 3 is taken by 'look 3'"));
    EXPECT_THAT(
        error_from([] { parse_show("format = 1\n[[looks]]\nname = 'a'\nnumber = '2'\n[[looks]]\nname = 'b'\n", "."); }),
        HasSubstr("line 5: the cue number 2 of 'b' is taken by 'a'"));
}

TEST(CueNumbers, NewCuesGetPointNumbers) {
    Show show = show_of(2);
    for (const std::size_t place : {1, 1, 0, 5}) insert_cue(show, place, {.name = "look 1"});
    EXPECT_THAT(numbers_of(show), ElementsAre("0.5", "1", "1.2", "1.5", "2", "3"));
}

TEST(CueNumbers, NoEditOfTheListChangesThemOrTheCueOnStage) {
    std::minstd_rand random(1);
    Show show = show_of(12);
    for (int round = 0; round < 300; ++round) {
        const Show before = show;
        const std::size_t place = random() % show.looks.size();
        switch (random() % 4) {
            case 0: move_cues(show, std::array{place, place / 2}, random() % (show.looks.size() + 1)); break;
            case 1:
                if (place != show.current_look()) remove_cues(show, std::array{place});
                break;
            default: insert_cue(show, random() % 2 == 0 ? 1 : place, show.looks[place]);
        }
        const std::vector<std::string> numbers = numbers_of(show);
        ASSERT_EQ(std::set(numbers.begin(), numbers.end()).size(), numbers.size());
        ASSERT_EQ(show.looks[show.current_look()].name, "look 1");
        for (std::size_t old = 0; old < before.looks.size(); ++old) {
            const std::optional<std::size_t> now = find_cue(show.looks, before.looks, old);
            ASSERT_TRUE(!now || numbers[*now] == cue_number(before.looks, old));
        }
    }
    EXPECT_EQ(parse_show(show_text(show, "."), "."), show);
}

TEST(CueList, AThousandCuesKeepTheirCommentsThroughAnInsertAtTheTop) {
    std::string old = "format = 1\n";
    for (int cue = 1; cue <= 1000; ++cue) old += text("\n# About ", cue, "\n[[looks]]\nname = \"look ", cue, "\"\n");
    Show show = parse_show(old, ".");
    insert_cue(show, 0, {.name = "first"});
    EXPECT_THAT(show_text(show, ".", old),
                HasSubstr("# About 700\n[[looks]]\nname = \"look 700\"\nnumber = \"700\"\n"));
}

TEST(CueList, APersistingLayerReachesACueThatIsDrawnByItself) {
    Show show = show_of(100);
    show.looks[1].layers = {{.persist = true, .content = "glow"}};
    const std::vector<Look> drawn = cues_as_drawn(show.looks);
    ASSERT_EQ(drawn[99].layers.size(), 1);
    EXPECT_EQ(drawn[99].layers[0].content, "glow");
    EXPECT_EQ(cues_as_drawn(drawn), drawn);
}

class Player : public testing::Test {
protected:
    Player() { player.open(cues, 0, now); }

    void pass(Duration time) {
        for (const TimePoint end = now + time; now < end;) player.advance(cues, now += 10ms);
    }

    std::vector<Look> cues = show_of(4).looks;
    CuePlayer player;
    const CueState& state = player.state();
    TimePoint now = TimePoint() + 1h;
};

TEST_F(Player, GoFiresThePlayheadAndStopsAtTheEnd) {
    player.set_playhead(2);
    EXPECT_EQ(state.running, 0);
    player.step(cues, 1, now);
    EXPECT_EQ(state.running, 2);
    player.step(cues, 5, now);
    EXPECT_EQ(state.running, 3);
    EXPECT_FALSE(state.next);
    player.step(cues, -9, now);
    EXPECT_EQ(state.running, 0);
    EXPECT_EQ(state.next, 1);
}

TEST_F(Player, AWaitDelaysItsCueAndIsHurriedByGoOrCancelledByBack) {
    cues[1].wait_s = cues[2].wait_s = 2;
    player.step(cues, 1, now);
    pass(1990ms);
    EXPECT_EQ(state.running, 0);
    pass(10ms);
    EXPECT_EQ(state.running, 1);
    player.step(cues, 1, now);
    player.step(cues, -1, now);
    pass(5s);
    EXPECT_EQ(state.running, 1);
    EXPECT_EQ(state.next, 2);
    for (int press = 0; press < 2; ++press) player.step(cues, 1, now);
    EXPECT_EQ(state.running, 3);
}

TEST_F(Player, FollowsLoopWithoutDriftAndBackDoesNotBounce) {
    for (Look& cue : cues) cue.follow_s = 0.255;
    const TimePoint start = now;
    player.open(cues, 0, now);
    pass(102s);
    EXPECT_EQ(state.running, 0);
    EXPECT_EQ(state.started, start + 102s);
    pass(600ms);
    player.step(cues, -1, now);
    pass(5s);
    EXPECT_EQ(state.running, 1);
}

TEST_F(Player, FadingOutStopsFollowsAndBackBringsTheCueBack) {
    cues[1].follow_s = 1;
    player.step(cues, 1, now);
    player.fade_out(2s, now);
    pass(1s);
    EXPECT_DOUBLE_EQ(player.level(now), 0.5);
    pass(9s);
    EXPECT_EQ(player.level(now), 0);
    player.step(cues, -1, now);
    EXPECT_EQ(state.running, 1);
    EXPECT_EQ(player.level(now), 1);
}

TEST_F(Player, AnEditMovesNothingAndANewFollowDoesNotFireTheRunningCue) {
    player.step(cues, 1, now);
    pass(10s);
    Show show{.looks = cues};
    show.looks[1].follow_s = 1;
    for (const std::size_t place : {2, 0}) insert_cue(show, place, {.name = "new"});
    player.take_edit(cues, show.looks);
    cues = show.looks;
    pass(5s);
    EXPECT_EQ(cues[state.running].name, "look 2");
    EXPECT_EQ(cues[state.next.value()].name, "new");
}

TEST_F(Player, OfALongListOnlyTheCuesInReachAreLoaded) {
    EXPECT_EQ(player.places_to_load().size(), cues.size());
    cues = show_of(1000).looks;
    player.open(cues, 100, now);
    player.fire(cues, 500, now);
    player.set_playhead(900);
    EXPECT_THAT(player.places_to_load(),
                AllOf(testing::IsSupersetOf({100, 499, 500, 501, 900, 901}), testing::SizeIs(testing::Lt(40))));
}

TEST(Undo, NeverRemovesTheCueOnStage) {
    const Show before = show_of(2);
    Show show = before;
    insert_cue(show, 1, {.name = "storm"});
    History history;
    history.record("the new cue", before, show, {});
    show.go_to_cue(1);
    EXPECT_THAT(error_from([&] { history.undo(show); }), HasSubstr("cue 1.5 storm, which is on stage"));
    show.go_to_cue(2);
    show = history.undo(show);
    EXPECT_EQ(show.looks, before.looks);
    EXPECT_EQ(show.settings.look, "look 2");
}

TEST(NewShow, IsSavedWithoutFlagsOrTheCueAndDimmerOfTheMoment) {
    const Scratch scratch;
    ShowDocument document({}, {{"detect.threshold", 0.75}}, {}, show_of(3));
    Show show = document.saved();
    show.go_to_cue(2);
    show.settings.dimmer = 0.3;
    EXPECT_TRUE(document.is_saved(show));
    insert_cue(show, 0, {.name = "first"});
    document.save_as(show, scratch.path("new.toml"));
    EXPECT_EQ(read_show(scratch.path("new.toml")).settings, Settings());
}

TEST(Keypoints, MayBeNamedAsPeopleSpeak) {
    EXPECT_THAT(limbs_of("right hand, Left Foot, left elbow-left hand"),
                ElementsAre(Limb{10, 10}, Limb{15, 15}, Limb{7, 9}));
}

TEST(Areas, HaveNamesAndASharedZoneChangesEverywhere) {
    Show show =
        parse_show("format = 1\n[[outputs]]\nkeep_out = ['Row 1, left: 0,0.8,0.5,1', 'Exit: 0.9,0,1,0.1']\n", ".");
    EXPECT_THAT(names_of(areas_in(show, AreaKind::keep_out)), ElementsAre("Row 1, left", "Exit"));
    add_area(show, AreaKind::zone, {{0, 0}, {1, 0}, {1, 1}}, &show.looks[0].layers[0]);
    show.looks[3].layers[1].zone = show.looks[0].layers[0].zone;
    const NamedArea old = areas_in(show, AreaKind::zone).at(0);
    replace_area(show, AreaKind::zone, old, NamedArea{"Pool", old.corners});
    EXPECT_EQ(show.looks[3].layers[1].zone, "Pool: 0,0,1,0,1,1");
    EXPECT_EQ(areas_in(show, AreaKind::zone).size(), 1);
    EXPECT_THAT(error_from([&] { named_areas_text(std::array{NamedArea{"a;b", old.corners}}); }),
                HasSubstr("semicolon"));
}

TEST(Trim, MovesTheCornersOfAnyProjectorWhereItSays) {
    std::minstd_rand random(2);
    const auto within = [&](double reach) { return std::uniform_real_distribution(-reach, reach)(random); };
    PinholeModel lens{
        .size = {1920, 1080}, .focal = {2000, 2000}, .centre = {960, 900}, .k1 = 0.02, .position = {1, 0, 4}};
    lens.aim_at({0, 3, 0});
    for (int round = 0; round < 50; ++round) {
        const OutputSettings output{
            .trim_x = within(5),
            .trim_y = within(5),
            .trim_scale = 1 + within(0.05),
            .trim_turn_deg = within(4),
            .trim_corners = corner_shifts_text({{{within(3), within(3)}, {}, {within(3), 0}, {}}})};
        const Quad wanted = trimmed_corners(output, 16.0 / 9), own{{{0, 0}, {1920, 0}, {1920, 1080}, {0, 1080}}};
        for (std::size_t i = 0; i < own.size(); ++i) {
            const Vec2 lit = with_trim(lens, output).look_along(lens.ray(own[i]));
            EXPECT_LT((lit - Vec2{wanted[i].x * 1920, wanted[i].y * 1080}).length(), 0.5);
        }
    }
    EXPECT_NEAR(trimmed_corners({.trim_x = 1}, 2)[0].x, 0.01, 1e-12);
    EXPECT_GT(trimmed_corners({.trim_turn_deg = 1}, 2)[1].y, 0);
    EXPECT_THAT(error_from([] { corner_shifts("1,2"); }), HasSubstr("eight numbers"));
}

}  // namespace
}  // namespace followspot::test
