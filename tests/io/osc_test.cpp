#include <gmock/gmock.h>

#include "io/osc_inbox.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"

namespace followspot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Arguments = std::vector<OscArgument>;

std::string order(const std::string& command, const Arguments& arguments = {}) {
    return osc_bytes({"/followspot/" + command, arguments});
}

std::uint64_t time_tag_in(Duration wait) {
    constexpr std::uint64_t from_1900_s = 2208988800;
    const auto time = std::chrono::system_clock::now().time_since_epoch() + wait;
    return (from_1900_s + time / 1s) << 32;
}

class Osc : public testing::Test {
protected:
    void carry_out(const OscRequests& requests) {
        for (const Command& command : commands_for(requests, show, {}, warnings, now)) {
            if (const auto* set = std::get_if<SetValue>(&command)) control_at(show, set->path).assign(set->value);
            const auto* cue = std::get_if<GoToCue>(&command);
            if (cue != nullptr && cue->index != static_cast<long>(show.current_look())) show.go_to_cue(cue->index);
            if (const auto* step = std::get_if<StepCues>(&command))
                show.go_to_cue(static_cast<long>(show.current_look()) + step->steps);
        }
    }

    Osc() { show.looks = {{.name = "one", .layers = {{}}}, {.name = "Act 2", .layers = {{}, {}}}, {.name = "three"}}; }

    void receive(const std::string& packet) { inbox.receive({packet, sender}, now); }

    void settle() {
        carry_out(inbox.take(now));
        now += 10s;
    }

    /// Returns the warning, if there is one.
    std::string send(const std::string& command, const Arguments& arguments = {}) {
        messages.all.with([](std::string& all) { all.clear(); });
        receive(order(command, arguments));
        settle();
        return messages.all.copy();
    }

    Messages messages;
    OscInbox inbox{messages.notify()};
    WarningLimiter warnings{messages.notify()};
    Endpoint sender = loopback(5000);
    TimePoint now = TimePoint() + 1h;
    Show show;
    Settings& settings = show.settings;
};

TEST_F(Osc, ASwitchTakesAnIntAFloatOrTrueAndFalse) {
    for (const auto& [on, off] :
         {std::pair<OscArgument, OscArgument>{1, 0}, {1.0, 0.0}, {true, false}, {255, 0.2}, {"on", "off"}}) {
        EXPECT_EQ(send("blackout", {on}), "");
        EXPECT_TRUE(settings.blackout);
        EXPECT_EQ(send("master/blackout", {off}), "");
        EXPECT_FALSE(settings.blackout);
    }
    EXPECT_THAT(send("blackout"), HasSubstr("needs a value"));
    EXPECT_THAT(send("blackout", {std::nan("")}), HasSubstr("/followspot/blackout"));
    EXPECT_FALSE(settings.blackout);
}

/// A message as its bytes, with any type tags, or with none.
std::string raw_order(const std::string& command, const std::string& tags, const std::string& data) {
    const auto padded = [](const std::string& word) { return word + std::string(4 - word.size() % 4, '\0'); };
    return padded("/followspot/" + command) + (tags.empty() ? "" : padded(tags)) + data;
}

TEST_F(Osc, TakesColoursArraysAndBareAddressesAndLosesNoBundleToAnUnknownType) {
    const std::string one{"\x3f\x80\0\0", 4}, zero(4, '\0');
    receive(osc_bundle(std::array{raw_order("looks/one/background", ",r", {"\xff\x33\0\xff", 4}),
                                  raw_order("looks/three/background", ",[fff]", zero + one + zero),
                                  raw_order("freeze", ",Q", one), raw_order("back", "", zero), raw_order("go", "", ""),
                                  order("dimmer", {0.5})}));
    settle();
    EXPECT_EQ(show.looks[0].background, (Colour{1, 0.2, 0, 1}));
    EXPECT_EQ(show.looks[2].background, (Colour{0, 1, 0, 1}));
    EXPECT_EQ(settings.look, "Act 2");
    EXPECT_EQ(settings.dimmer, 0.5);
    EXPECT_FALSE(settings.freeze);
    EXPECT_THAT(messages.all.copy(), HasSubstr("/followspot/freeze"));
}

TEST_F(Osc, NamesPerformersInOrderAndSaysWhatIsWrong) {
    show.performers = {{"Ana Maria"}, {"Ben"}};
    receive(order("performer/assign", {"ana maria", 7.0}));
    receive(order("performer/swap", {"Ben", "Ana Maria"}));
    receive(order("performer/release", {"Ben"}));
    const std::vector<Command> commands = commands_for(inbox.take(now), show, {}, warnings, now);
    ASSERT_EQ(commands.size(), 3U);
    EXPECT_EQ(std::get<AssignPerformer>(commands[0]).id, 7U);
    EXPECT_EQ(std::get<SwapPerformers>(commands[1]).second, "Ana Maria");
    EXPECT_EQ(std::get<ReleasePerformer>(commands[2]).name, "Ben");

    EXPECT_EQ(send("performers/Ana_Maria/colour", {1, 0, 0}), "");
    EXPECT_EQ(show.performers[0].colour, (Colour{1, 0, 0, 1}));
    EXPECT_THAT(send("performer/assign", {"Benn", 1}), HasSubstr("did you mean 'Ben'"));
    EXPECT_THAT(send("performer/swap", {"Ben", "Cy"}), HasSubstr("no performer 'Cy'"));
    EXPECT_THAT(send("performer/swap", {"Ben"}), HasSubstr("two performers"));
    for (const Arguments& wrong : {Arguments{"Ben"}, {"Ben", 0}, {"Ben", 1.5}, {"Ben", 1e20}, {1, "Ben"}})
        EXPECT_THAT(send("performer/assign", wrong), HasSubstr("a track's ID"));
    for (int i = 0; i < 1000; ++i) receive(order("performer/release", {"Ben"}));
    EXPECT_EQ(inbox.take(now).casting.size(), most_casting_commands);
}

TEST_F(Osc, SetsSettingsAndLooksByTheirPaths) {
    send("dimmer", {0.3});
    send("Detect/Max", {7.4});
    send("looks/one/background", {1, 0.5, 0});
    send("looks/Act 2/2/opacity", {0.25});
    send("looks/act_2/1/hotspot", {1});
    EXPECT_EQ(settings.dimmer, 0.3);
    EXPECT_EQ(settings.max_detections, 7);
    EXPECT_EQ(show.looks[0].background, (Colour{1, 0.5, 0, 1}));
    EXPECT_EQ(show.looks[1].layers[1].opacity, 0.25);
    EXPECT_EQ(show.looks[1].layers[0].parameters.at("hotspot"), Value(1.0));

    const Show before = show;
    EXPECT_THAT(send("dimmer", {255}), HasSubstr("from 0 to 1"));
    EXPECT_THAT(send("blakout", {1}), HasSubstr("did you mean '/followspot/blackout'"));
    EXPECT_THAT(send("looks/one/3/opacity", {1}), HasSubstr("no layer 3"));
    EXPECT_THAT(send("track/classes", {std::string(20000, 'x')}), HasSubstr("limits"));
    EXPECT_EQ(show, before);
}

TEST_F(Osc, TakesEverySettingButThoseThatNameAFileOrCutTheShowOff) {
    const Show before = show;
    std::string others_refused;
    for (const SettingDeclaration& setting : setting_declarations()) {
        std::string path = setting.name;
        std::ranges::replace(path, '.', '/');
        if (setting.kind == Parameter::Kind::file) {
            EXPECT_THAT(send(path, {"other"}), HasSubstr("may not name a file"));
            EXPECT_THAT(send(setting.name, {"other"}), HasSubstr("may not name a file"));
        } else if (is_among(setting.name,
                            std::array<std::string_view, 8>{"network.", "stage.", "dmx.", "zones.", "schedule.",
                                                            "midi.", "timecode.", "link."})) {
            EXPECT_THAT(send(path, {value_text(setting.fallback)}), HasSubstr("may not change"));
        } else if (!send(path, {value_text(setting.fallback)}).empty()) {
            others_refused += setting.name + " ";
        }
    }
    EXPECT_EQ(others_refused,
              "model.cuda_device props.names output.size output.rate output.prime_offload output.area ");
    EXPECT_THAT(send("looks/one/1/FILE", {"other.png"}), HasSubstr("may not name a file"));
    EXPECT_THAT(send("looks/source", {"other"}), HasSubstr("nothing is named"));
    EXPECT_EQ(show, before);
}

TEST_F(Osc, RunsCuesInOrderAndIgnoresAButtonsRelease) {
    for (const std::string& packet : {order("back"), order("go", {1.0}), order("go", {0.0})}) receive(packet);
    settle();
    EXPECT_EQ(settings.look, "Act 2");
    send("cue", {3});
    EXPECT_EQ(settings.look, "three");
    for (const std::string& packet : {order("look", {"ONE"}), order("go"), order("look", {"absent"})}) receive(packet);
    settle();
    EXPECT_EQ(settings.look, "Act 2");
    EXPECT_THAT(send("cue", {4}), HasSubstr("from 1 to 3"));
    EXPECT_EQ(settings.look, "Act 2");
}

TEST_F(Osc, OpensNestedBundlesAndWaitsForTheirTimeTags) {
    const std::string later = osc_bundle({{order("blackout", {1})}}, time_tag_in(8s));
    receive(osc_bundle({{osc_bundle({{order("dimmer", {0.5})}}, time_tag_in(-1h)), later}}));
    settle();
    EXPECT_EQ(settings.dimmer, 0.5);
    EXPECT_FALSE(settings.blackout);
    settle();
    EXPECT_TRUE(settings.blackout);

    receive(osc_bundle({{order("blackout", {0})}}, time_tag_in(1h)));
    settle();
    EXPECT_FALSE(settings.blackout);
    EXPECT_THAT(messages.all.copy(), HasSubstr("clocks"));

    std::string deep = order("go");
    for (int depth = 1; depth <= deepest_bundle + 1; ++depth) {
        deep = osc_bundle({{deep}});
        EXPECT_EQ(parse_osc(deep).has_value(), depth <= deepest_bundle);
    }
}

TEST_F(Osc, AFloodStaysSmallAndLosesNeitherABlackoutNorAGo) {
    for (int i = 0; i < 10000; ++i) {
        receive(order("dimmer", {i / 9999.0}));
        receive(order(text("looks/absent", i, "/fade_s"), {1}));
        receive(order("look", {text("absent", i)}));
        receive(order("blackout", {"perhaps"}));
        receive(order("status", {2000 + i}));
        receive(osc_bundle({{order("detect/iou", {0.5})}}, time_tag_in(8s)));
        if (i == 5000) receive(osc_bundle({{order("blackout", {1}), order("go")}}));
    }
    const OscRequests requests = inbox.take(now);
    EXPECT_LE(requests.changes.size(), most_look_changes + 3);
    EXPECT_LE(requests.cues.size(), 100U);
    EXPECT_EQ(requests.status_to.size(), most_status_requests);
    carry_out(requests);
    EXPECT_TRUE(settings.blackout);
    EXPECT_EQ(settings.look, "Act 2");
    EXPECT_EQ(settings.dimmer, 1);
    EXPECT_LE(std::ranges::count(messages.all.copy(), '\n'), 10);
    now += 10s;
    EXPECT_THAT(send("absent"), HasSubstr("more since the last"));
}

TEST_F(Osc, DamagedPacketsLeaveTheFilesAndTheNetworkAlone) {
    const std::string one = order("looks/one/1/colour", {1, 0.5, 0.25}), other = order("track/classes", {"ball", true});
    const std::array sound{one, other, osc_bundle({{one, osc_bundle({{other}})}})};
    for (std::uint32_t seed = 0; seed < 30000; ++seed) {
        receive(damaged(sound[seed % sound.size()], seed));
        if (seed % 100 == 0) settle();
    }
    EXPECT_THAT(messages.all.copy(), HasSubstr("OSC from 127.0.0.1: a malformed packet"));
    settings.classes.clear();
    EXPECT_EQ(settings, Settings());
}

TEST_F(Osc, StatusGoesToTheSenderAndAnAnswerIsNotAnswered) {
    for (const std::string& packet : {order("status"), order("status", {1.0}), order("status", {9001})})
        receive(packet);
    const OscRequests requests = inbox.take(now);
    ASSERT_EQ(requests.status_to.size(), 2U);
    EXPECT_EQ(requests.status_to[0].port(), 5000);
    EXPECT_EQ(requests.status_to[1].port(), 9001);
    receive(order("status", {120.0, 60.0, "ok"}));
    EXPECT_TRUE(inbox.take(now).status_to.empty());
}

TEST(Udp, AddressesAreCheckedWithoutALookUp) {
    EXPECT_EQ(parse_destination("[::1]:3333").host, "::1");
    EXPECT_EQ(look_up(parse_destination(" LocalHost:3333 ")).host(), "127.0.0.1");
    for (const char* wrong : {"3333", "localhost", "localhost:0", "localhost:70000", ":3333"})
        EXPECT_THAT(error_from([&] { parse_destination(wrong); }), AllOf(HasSubstr(wrong), HasSubstr("HOST:PORT")));
    EXPECT_THAT(error_from([] { local_endpoint("desk", 9000); }), HasSubstr("'desk' is not an address"));
}

}  // namespace
}  // namespace followspot::test
