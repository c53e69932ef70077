#include "gpu/displays.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "app/kiosk/projector.h"
#include "tests/support/files.h"

namespace followspot::test {
namespace {

using Displays = std::vector<DisplayInfo>;
using testing::ElementsAre;

const DisplayInfo laptop{.connector = "eDP-1", .edid = {"BOE 2081"}, .size = {1920, 1200}, .primary = true};
const DisplayInfo beamer{.connector = "HDMI-1", .edid = {"EPSON PJ", "X4JK83"}, .left = 1920, .size = {1920, 1080}};

DisplayInfo plugged_into(const char* connector, DisplayInfo display) {
    display.connector = connector;
    return display;
}

std::string picked(const Displays& displays, const std::string& wanted) {
    return pick_projector(displays, wanted).value_or(DisplayInfo{"nothing"}).connector;
}

TEST(Displays, AnyOrderPicksTheSameProjectorAndNeverItsTwin) {
    const DisplayInfo cheap{.connector = "DP-1", .edid = {"Beamer"}};
    Displays all{cheap, plugged_into("DP-2", cheap), beamer, plugged_into("HDMI-2", beamer), {"VGA-1"}, laptop};
    const std::string by_default = picked(all, "");
    EXPECT_NE(by_default, laptop.connector);
    do {
        ASSERT_EQ(picked(all, ""), by_default);
        for (const DisplayInfo& display : all) {
            const std::string identity = identity_of(display, all);
            ASSERT_EQ(picked(all, identity), display.connector);
            Displays others = all;
            std::erase(others, display);
            ASSERT_EQ(picked(others, identity), "nothing");
        }
    } while (std::ranges::next_permutation(all, {}, &DisplayInfo::connector).found);
}

TEST(Displays, ASerialNumberIsFollowedToAnotherConnector) {
    const std::string identity = identity_of(beamer, Displays{laptop, beamer});
    DisplayInfo same_model = beamer;
    same_model.edid.serial = "other";
    EXPECT_EQ(picked({laptop, same_model, plugged_into("DP-3", beamer)}, identity), "DP-3");
    EXPECT_EQ(picked({laptop, beamer}, " hdmi-1"), "HDMI-1");
    EXPECT_EQ(picked({laptop, beamer}, "Epson PJ"), "HDMI-1");
}

TEST(Displays, ALaptopsOwnScreenIsNotTheSecondDisplay) {
    DisplayInfo lid = laptop, outside = beamer;
    std::swap(lid.primary, outside.primary);
    EXPECT_EQ(picked({lid, outside}, ""), "HDMI-1");
    lid.on = false;
    EXPECT_EQ(picked({lid, outside}, ""), "nothing");
    EXPECT_EQ(picked({laptop, beamer}, std::string(window_display)), "nothing");
}

TEST(Displays, APanelThatNvidiaNamesLikeAnyOtherIsNotTheProjector) {
    DisplayInfo lid = plugged_into("DP-0", laptop), outside = beamer;
    std::swap(lid.primary, outside.primary);
    lid.panel = true;
    EXPECT_EQ(picked({lid, outside}, ""), "HDMI-1");
    EXPECT_EQ(picked({lid, outside}, "DP-0"), "DP-0");
    EXPECT_EQ(picked({laptop, plugged_into("eDP-2", laptop)}, ""), "nothing");
}

TEST(Displays, AGhostIsTakenOnlyByNameOrForWantOfAnyOther) {
    DisplayInfo outside = beamer;
    outside.primary = true;
    Messages messages;
    for (const char* name : {"None-1-1", "None-2", "Unknown-1"}) {
        const DisplayInfo ghost{.connector = name, .size = {1024, 768}};
        EXPECT_EQ(picked({laptop, ghost}, ""), "nothing");
        EXPECT_EQ(picked({laptop, ghost, outside}, ""), "HDMI-1");
        EXPECT_EQ(picked({laptop, ghost}, name), name);
        EXPECT_EQ(ProjectorChoice(messages.notify()).choose(Displays{ghost, outside}, ""), outside);
        EXPECT_EQ(ProjectorChoice(messages.notify()).choose(Displays{ghost}, ""), ghost);
    }
}

TEST(Displays, EdidGivesANameAndASerialNumber) {
    std::vector<std::uint8_t> bytes{0, 255, 255, 255, 255, 255, 255, 0, 0x4C, 0xA3, 0x10, 0x01, 1, 1, 1, 1};
    bytes.resize(128);
    EXPECT_EQ(parse_edid(bytes), (Edid{"SEC 272", ""}));
    bytes[12] = 2;
    EXPECT_EQ(parse_edid(bytes).serial, "16843010");
    std::ranges::copy(std::string_view("\xFC\0EPSON PJ\n    ", 15), bytes.begin() + 75);
    std::ranges::copy(std::string_view("\xFF\0X4JK8300123AB", 15), bytes.begin() + 111);
    EXPECT_EQ(parse_edid(bytes), (Edid{"EPSON PJ", "X4JK8300123AB"}));
    EXPECT_EQ(parse_edid(std::span(bytes).first(127)), Edid());

    EXPECT_TRUE(rc::check([&] {
        std::vector<std::uint8_t> damaged = bytes;
        for (int i = 0; i < 20; ++i) damaged[*rc::gen::inRange(8, 128)] = *rc::gen::arbitrary<std::uint8_t>();
        const Edid edid = parse_edid(damaged);
        for (const char letter : edid.name + edid.serial) RC_ASSERT(letter >= ' ' && letter <= '~');
    }));
}

TEST(Displays, TheKioskTakesALateProjectorAndThenWaitsForIt) {
    Messages messages;
    ProjectorChoice choice(messages.notify());
    EXPECT_EQ(choice.choose(Displays{laptop}, ""), laptop);
    EXPECT_EQ(choice.choose(Displays{beamer, laptop}, ""), beamer);
    EXPECT_EQ(choice.choose(Displays{laptop}, ""), std::nullopt);
    EXPECT_THAT(messages.all.copy(), testing::HasSubstr("waiting for the display EPSON PJ#X4JK83"));
    EXPECT_EQ(choice.choose(Displays{laptop, beamer}, ""), beamer);
    EXPECT_EQ(choice.choose(Displays{laptop}, "HDMI-1"), std::nullopt);
}

TEST(Displays, TheKioskFindsFurtherProjectorsThoughTheyAreOff) {
    const DisplayInfo named{.connector = "DP-1", .on = false}, spare{.connector = "DP-2", .on = false};
    const Displays all{beamer, spare, named};
    EXPECT_THAT(further_projectors(all, &beamer, {"", "none", "dp-1", "DP-9", ""}),
                ElementsAre(spare, std::nullopt, named, std::nullopt, std::nullopt));
    EXPECT_THAT(further_projectors(Displays{named}, nullptr, {"DP-1"}), ElementsAre(named));
    EXPECT_THAT(further_projectors(all, &beamer, {"HDMI-1"}), ElementsAre(std::nullopt));
}

TEST(Displays, TheKioskSwitchesAProjectorOnAtItsRate) {
    DisplayInfo late = beamer;
    late.fastest_hz = 120;
    late.on = false;
    const auto command = [&](double rate_hz, bool bare) {
        return switch_on_command(late, Displays{laptop, late}, rate_hz, bare);
    };
    EXPECT_THAT(command(0, false), ElementsAre("xrandr", "--output", "HDMI-1", "--mode", "1920x1080", "--rate",
                                               "120.00", "--right-of", "eDP-1"));
    late.on = true;
    late.refresh_hz = 59.94;
    EXPECT_EQ(command(0, true).back(), "120.00");
    EXPECT_THAT(command(60, true), ElementsAre());
    EXPECT_THAT(command(0, false), ElementsAre());
    late.left = 0;
    EXPECT_EQ(command(60, true).back(), "eDP-1");
}

}  // namespace
}  // namespace followspot::test
