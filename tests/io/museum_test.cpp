// Zones, the schedule and its projectors.

#include <gmock/gmock.h>
#include <poll.h>

#include <random>

#include "core/worker.h"
#include "io/pjlink.h"
#include "io/schedule_input.h"
#include "io/zones.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"

namespace followspot::test {
namespace {

using namespace std::chrono;
using testing::HasSubstr;

std::string words_of(const std::vector<const Action*>& actions) {
    std::string words;
    for (const Action* action : actions) words += action->words + ";";
    return words;
}

TEST(Zones, AVisitorWhoHoversOnTheEdgeEntersOnceAndLeavesOnce) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        ZoneWatcher watcher({.areas = seed % 2 == 0 ? "Front door: 0,-1,2,1" : "Front door: 1,0,1",
                             .events = "front door enter: cue 2; Front door leave: cue 1"});
        std::mt19937 random(seed);
        std::normal_distribution<double> noise(0, 0.05);
        std::string fired;
        for (int frame = 0; frame < 1300; ++frame) {
            // The tracker also loses them now and then, and finds them under a new identity.
            std::vector<ZoneWatcher::Visitor> seen;
            const double x = frame < 1200 ? 0.15 * std::sin(frame / 20.0) + noise(random) : -1;
            if (frame % 200 < 190) seen.push_back({1U + frame / 200, {x, 0}});
            fired += words_of(watcher.update(seen, TimePoint() + frame * 33ms).actions);
        }
        EXPECT_EQ(fired, "cue 2;cue 1;") << seed;
    }
}

TEST(Zones, CountDwellEmptyAndTheCooldown) {
    ZoneWatcher watcher({.areas = "A: 0,0,9,0,0,9",
                         .events = "A occupied: cue 1; A count 2: cue 2; A dwell 3: cue 3; A empty: cue 4",
                         .cooldown_s = 10});
    const ZoneWatcher::Visitor one{1, {1, 1}}, two{2, {4, 1}}, outside{3, {6, 6}};
    const auto at = [&](Duration time, const std::vector<ZoneWatcher::Visitor>& seen) {
        return words_of(watcher.update(seen, TimePoint() + time).actions);
    };
    EXPECT_EQ(at(1s, {one, outside}), "cue 1;");
    EXPECT_EQ(at(2s, {one, two}), "cue 2;");
    EXPECT_EQ(at(4s, {one, two}), "cue 3;");
    EXPECT_EQ(at(6s, {}), "cue 4;");
    EXPECT_EQ(at(7s, {one}), "");
    EXPECT_EQ(at(8s, {}), "cue 4;");
    EXPECT_EQ(at(12s, {one}), "cue 1;");
}

TEST(Zones, WhatIsWrongIsNamedAndAnActionSendsOsc) {
    const auto error = [](const std::string& areas, const std::string& events) {
        return error_from([&] { const ZoneWatcher watcher({.areas = areas, .events = events}); });
    };
    EXPECT_THAT(error("A: 0,0,0,5", ""), HasSubstr("zones.areas: 'A: 0,0,0,5': it has no area"));
    EXPECT_THAT(error("A: 0,0,1; a: 1,1,1", ""), HasSubstr("two zones"));
    EXPECT_THAT(error("Door: 0,0,1", "Dor enter: go"), HasSubstr("did you mean 'Door'"));
    EXPECT_THAT(error("A: 0,0,1", "A dwell: go"), HasSubstr("dwell SECONDS"));
    EXPECT_THAT(error("A: 0,0,1", "A enter: model.file x"), HasSubstr("may not name a file"));
    for (std::uint32_t seed = 0; seed < 1000; ++seed) {
        error(damaged("A: 0,0,1; B: 1,1,2,2", seed), "");
        error("A: 0,0,1", damaged("A dwell 2: dimmer 1; A enter: osc 127.0.0.1:9 /a 1", seed));
    }
    Peer peer;
    Messages messages;
    std::vector<Command> commands;
    ActionRunner("zones", messages.notify())
        .run(parse_action("osc " + peer.address() + " /cue 1 2.0 \"a b\""), {}, {}, {}, commands);
    EXPECT_TRUE(
        peer.hears([](const OscMessage& heard) { return heard.arguments == std::vector<OscArgument>{1, 2.0, "a b"}; }));
}

/// Central Europe's rules, written out so that no database is needed.
constexpr const char* berlin = "CET-1CEST,M3.5.0,M10.5.0/3";

TEST(Schedule, ThroughAYearWithBothClockChangesEachEventFiresOnce) {
    Schedule always({.events = "02:30: cue 1; Sun 02:00: cue 2; 00:00: cue 3", .time_zone = berlin});
    Schedule museum({.hours = "Tue-Fri 10:00-18:00; Sat 20:00-02:30",
                     .holidays = "12-24 to 01-01 closed; 2027-03-01 10:00-12:00",
                     .events = "12:00: cue 4",
                     .time_zone = berlin});
    const WallTime start = sys_days(2027y / 1 / 1) - 30min;
    always.advance(start);
    EXPECT_THAT(words_of(museum.advance(start)), HasSubstr("blackout on"));
    std::map<std::string, int> fired;
    for (WallTime now = start; now <= start + days(365); now += 9min) {
        for (Schedule* schedule : {&always, &museum}) {
            for (const Action* action : schedule->advance(now)) ++fired[action->words];
        }
    }
    // Of 52 weeks and a Friday, the holidays take six weekdays and a Saturday, and give one Monday.
    const int weekdays = 52 * 4 + 1 - 6, openings = weekdays + 51 + 1;
    EXPECT_EQ(fired, (std::map<std::string, int>{{"cue 1", 365},
                                                 {"cue 2", 52},
                                                 {"cue 3", 365},
                                                 {"cue 4", weekdays},
                                                 {"blackout off", openings},
                                                 {"blackout on", openings}}));
}

TEST(Schedule, AfterAPowerCutItGoesToWhatIsAskedForNow) {
    const ScheduleSettings settings{
        .hours = "10:00-18:00",
        .events = "11:00: cue 2; 12:00: cue 3; 12:30: go; 12:40: osc 127.0.0.1:9 /chime; 15:00: cue 5",
        .on_open = "blackout off; cue 1",
        .time_zone = "UTC"};
    const WallTime midnight = sys_days(2027y / 6 / 1);
    EXPECT_EQ(words_of(Schedule(settings).advance(midnight + 13h)), "blackout off;cue 3;go;");
    Schedule schedule(settings);
    EXPECT_EQ(words_of(schedule.advance(midnight + 10h - 3min)), "cue 5;blackout on;");
    EXPECT_EQ(schedule.wants_power(), false);
    EXPECT_EQ(words_of(schedule.advance(midnight + 10h - 2min)), "");
    EXPECT_EQ(schedule.wants_power(), true);
    EXPECT_EQ(words_of(schedule.advance(midnight - 24h + 11h)), "blackout off;cue 2;");
}

TEST(Schedule, AnImpossibleOneIsNamed) {
    const auto error = [](const ScheduleSettings& settings) { return error_from([&] { check_schedule(settings); }); };
    EXPECT_THAT(error({.hours = "Mon 10:00-25:00"}),
                HasSubstr("schedule.hours: 'Mon 10:00-25:00': '25:00' is not a time"));
    EXPECT_THAT(error({.hours = "Mon-Fri 10:00-12:00; Fri 11:00-13:00"}), HasSubstr("an earlier entry"));
    EXPECT_THAT(error({.hours = "Mon closed"}), HasSubstr("never opens"));
    EXPECT_THAT(error({.holidays = "02-30 closed"}), HasSubstr("not a date"));
    EXPECT_THAT(error({.hours = "10:00-18:00", .events = "19:00: go"}), HasSubstr("would never happen"));
    EXPECT_THAT(error({.time_zone = "Atlantis/Town"}), HasSubstr("not a time zone"));
    for (std::uint32_t seed = 0; seed < 500; ++seed) {
        error({.hours = damaged("Mon-Fri,Sun 10:00-12:00, 13:00-02:00; Sat closed", seed)});
        error({.holidays = damaged("12-24 to 01-01 closed; 2030-05-01 10:00-11:00", seed)});
        error({.events = damaged("Sat,Sun 12:00:30: cue 3; 13:00: go", seed)});
    }
}

/// A laser projector with a password, which refuses orders while it warms up or cools down.
class FakeProjector {
public:
    FakeProjector() {
        auto* address = reinterpret_cast<sockaddr*>(&endpoint_.address);
        if (bind(socket_.get(), address, endpoint_.length) != 0 || listen(socket_.get(), 4) != 0) fail(system_cause());
        getsockname(socket_.get(), address, &endpoint_.length);
        thread_.emplace("projector", [this] { serve(); });
    }

    Destination address() const { return {"127.0.0.1", endpoint_.port()}; }

    std::atomic<char> power = '0';
    std::atomic<int> visits = 0;

private:
    void serve() {
        if (pollfd wanted{socket_.get(), POLLIN}; poll(&wanted, 1, 10) <= 0) return;
        const Descriptor link(accept(socket_.get(), nullptr, nullptr));
        const auto say = [&](const std::string& line) {
            send(link.get(), (line + '\r').data(), line.size() + 1, MSG_NOSIGNAL);
        };
        // The example in PJLink's specification.
        say("PJLINK 1 498e4a67");
        std::string line, login = "5d8409bc1c3fa39749434aa3a5c38682";
        for (char letter = 0; recv(link.get(), &letter, 1, 0) == 1;) {
            line += letter;
            if (letter != '\r') continue;
            if (!line.starts_with(login)) return say("PJLINK ERRA");
            const std::string order = std::exchange(line, {}).substr(std::exchange(login, {}).size(), 8);
            say(order.substr(0, 6) + "=" + answer(order));
        }
        ++visits;
    }

    std::string answer(const std::string& order) {
        if (order == "%1ERST ?") return "000010";
        if (order == "%1POWR ?") return {power.load()};
        if (!order.starts_with("%1POWR")) return "ERR1";
        if (power > '1') return "ERR3";
        power = order.back() == '1' ? '3' : '2';
        return "OK";
    }

    Endpoint endpoint_ = loopback(0);
    Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    std::optional<Worker> thread_;
};

TEST(Pjlink, SwitchesOnAgainAndAgainButOffOnlyOnce) {
    FakeProjector fake;
    Messages messages;
    PjlinkProjector projector(fake.address(), "JBMIAProjectorLink", messages.notify(), 20ms);
    const auto after_visits = [&] { return eventually([&, until = fake.visits + 3] { return fake.visits >= until; }); };
    projector.want_power(true);
    ASSERT_TRUE(eventually([&] { return fake.power == '3'; }));
    fake.power = '0';
    ASSERT_TRUE(eventually([&] { return fake.power == '3'; }));
    projector.want_power(false);
    ASSERT_TRUE(after_visits());
    fake.power = '1';
    ASSERT_TRUE(eventually([&] { return fake.power == '2'; }));
    fake.power = '0';
    ASSERT_TRUE(after_visits());
    fake.power = '1';
    ASSERT_TRUE(after_visits());
    EXPECT_EQ(fake.power, '1');
    EXPECT_THAT(messages.all.copy(), HasSubstr("filter warning"));
}

TEST(Pjlink, TheScheduleSwitchesItAndFaultsAreNamed) {
    FakeProjector fake;
    Messages messages;
    const auto input = run_schedule({.hours = "10:00-18:00",
                                     .time_zone = "UTC",
                                     .projectors = text("127.0.0.1:", fake.address().port),
                                     .password = "JBMIAProjectorLink"},
                                    messages.notify(), [] { return sys_days(2027y / 6 / 1) + 12h; });
    EXPECT_EQ(input->take({}, {}, {}).size(), 1U);
    EXPECT_TRUE(eventually([&] { return fake.power == '3'; }));
    const PjlinkProjector wrong(fake.address(), "other", messages.notify(), 1s);
    EXPECT_TRUE(eventually([&] { return wrong.connection().fault == "the password is wrong"; }));
    EXPECT_EQ(pjlink_lamps("1200 1 34 0"), "lamps 1200 h, 34 h");
    for (std::uint32_t seed = 0; seed < 1000; ++seed) {
        error_from([&] { pjlink_login(damaged("PJLINK 1 498e4a67", seed), "x"); });
        error_from([&] { pjlink_lamps(pjlink_value("LAMP", damaged("%1LAMP=1200 1 34 0", seed))); });
        error_from([&] { pjlink_errors(pjlink_value("ERST", damaged("%1ERST=000120", seed))); });
    }
}

}  // namespace
}  // namespace followspot::test
