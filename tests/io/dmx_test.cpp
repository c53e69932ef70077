#include <gmock/gmock.h>

#include "io/dmx_input.h"
#include "tests/support/files.h"
#include "tests/support/peers.h"

namespace followspot::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string bytes(const std::vector<int>& values) {
    return {values.begin(), values.end()};
}

std::string artnet(const std::vector<int>& levels, int sequence = 0, int universe = 0) {
    const int size = static_cast<int>(levels.size());
    return "Art-Net\0\0\x50\0\x0E"s + bytes({sequence, 0, universe, universe >> 8, size >> 8, size}) + bytes(levels);
}

std::string sacn(char source, int priority, int sequence, const std::vector<int>& levels, int options = 0,
                 int code = 0) {
    const int size = static_cast<int>(levels.size());
    return "\0\x10\0\0ASC-E1.17\0\0\0"s + bytes({0x70, 110 + size, 0, 0, 0, 4}) + std::string(16, source) +
           bytes({0x70, 88 + size, 0, 0, 0, 2}) + "Desk" + std::string(60, '\0') +
           bytes({priority, 0, 0, sequence, options, 0, 1, 0x70, 11 + size, 2, 0xA1, 0, 0, 0, 1, 0, size + 1, code}) +
           bytes(levels);
}

class Dmx : public testing::Test {
protected:
    void start(DmxProtocol protocol) { receiver.emplace(protocol, show.settings.dmx, messages.notify()); }

    /// The commands, in words.
    std::string take() {
        std::string words;
        for (const Command& command : receiver->take(show, {}, now)) {
            if (const auto* set = std::get_if<SetValue>(&command))
                words += text(set->path, '=', value_text(set->value), ' ');
            if (const auto* cue = std::get_if<GoToCue>(&command)) words += text("place ", cue->index, ' ');
            if (std::holds_alternative<StepCues>(command)) words += "go ";
        }
        return words;
    }

    std::string send(const std::string& packet) {
        receiver->receive(packet, "127.0.0.1", now);
        return take();
    }

    Show show{.looks = {{.name = "one", .layers = {Layer()}}, {.name = "two"}}};
    Messages messages;
    std::optional<DmxReceiver> receiver;
    TimePoint now = TimePoint() + 1h;
};

TEST_F(Dmx, ByDefaultChannelOneDimsAndTwoBlacksOutAndOnlyChangesCount) {
    start(DmxProtocol::artnet);
    EXPECT_EQ(send(artnet({255, 0}, 0, 256)), "");
    EXPECT_THAT(receiver->connection().fault, HasSubstr("universe 256 has been heard"));
    EXPECT_EQ(send(artnet({51, 127}, 254)), "master.dimmer=0.2 master.blackout=off ");
    EXPECT_EQ(send(artnet({51, 128}, 1)), "master.blackout=on ");
    EXPECT_EQ(send(artnet({0, 0}, 255)), "");
    now += 1min;
    EXPECT_EQ(take(), "");
    EXPECT_THAT(messages.all.copy(), HasSubstr("Art-Net universe 0: the signal is lost"));
}

TEST_F(Dmx, ThePatchHasSixteenBitsRangesColoursCuesAndButtons) {
    show.settings.dmx = {
        .address = 2,
        .patch = "1-2: output.trim_ms from -20 to 20; 3: cue\n4: go; 5-7: looks.one.1.colour; 8: depth.mode"};
    start(DmxProtocol::artnet);
    EXPECT_EQ(send(artnet({9, 255, 255, 2, 255, 255, 0, 51, 86})),
              "output.trim_ms=20 place 1 looks.one.1.colour=1,0,0.2 depth.mode=feet ");
    for (const int go : {0, 255, 200, 0, 255, 0})
        receiver->receive(artnet({9, 255, 255, 2, go, 255, 0, 51, 86}), "127.0.0.1", now);
    EXPECT_EQ(send(artnet({9, 255, 255, 77, 0, 255, 0, 51, 86})), "go go ");
    EXPECT_THAT(messages.all.copy(), HasSubstr("'3: cue': "));
    EXPECT_THAT(channel_list(show, {}), HasSubstr("2,3,output.trim_ms,fine,0-65535 is -20 to 20\n"));
    EXPECT_THAT(channel_list(show, {}), HasSubstr("0-85 height; 86-170 feet; 171-255 upright"));
}

TEST_F(Dmx, SacnFollowsPrioritiesSequenceNumbersAndFarewells) {
    show.settings.dmx = {.patch = "1: dimmer", .on_loss = "dimmer 0.5; cue two"};
    start(DmxProtocol::sacn);
    EXPECT_EQ(send(sacn('a', 100, 255, {102})), "master.dimmer=0.4 ");
    for (const std::string& ignored :
         {sacn('a', 100, 255, {1}), sacn('a', 100, 236, {1}), sacn('b', 99, 0, {255}), sacn('c', 100, 0, {51}),
          sacn('d', 200, 0, {1}, 0x80), sacn('d', 200, 1, {1}, 0, 0xDD)})
        EXPECT_EQ(send(ignored), "");
    EXPECT_EQ(receiver->connection().dropped, 2U);
    EXPECT_EQ(send(sacn('a', 100, 0, {0})), "master.dimmer=0.2 ");
    EXPECT_EQ(send(sacn('d', 101, 2, {0})), "master.dimmer=0 ");
    EXPECT_EQ(send(sacn('d', 101, 3, {255}, 0x40)), "master.dimmer=0.2 ");
    now += 2600ms;
    EXPECT_EQ(take(), "master.dimmer=0.5 place 1 ");
    EXPECT_EQ(take(), "");
    EXPECT_EQ(send(sacn('c', 100, 0, {51})), "master.dimmer=0.2 ");
}

TEST_F(Dmx, AWrongPatchIsNamed) {
    for (const auto& [patch, cause] : std::vector<std::pair<std::string, std::string>>{
             {"1-2: dimmer; 2: blackout", "'1-2: dimmer' and '2: blackout' overlap on channel 2"},
             {"513: dimmer", "from 1 to 512"},
             {"1: master.dimer", "did you mean 'master.dimmer'"},
             {"1: camera.source", "may not name a file"},
             {"1: dmx.address", "may not change"},
             {"1: track.classes", "only a number"},
             {"1-3: dimmer", "two for 16 bits"},
             {"1: dimmer from 0 to 2", "from 0 to 1"},
             {"dimmer", "expected CHANNEL"}}) {
        const DmxSettings settings{.patch = patch};
        EXPECT_THAT(error_from([&] { parse_patch(settings); }), HasSubstr(cause));
    }
    for (std::uint32_t seed = 0; seed < 1000; ++seed)
        error_from(
            [&] { parse_patch({.patch = damaged("1-2: dimmer from 0 to 1; 3: cue; 4-6: looks.a.1.colour", seed)}); });
}

TEST_F(Dmx, CutAndDamagedPacketsAreCountedAndSetOnlyWhatIsPatched) {
    for (const DmxProtocol protocol : {DmxProtocol::artnet, DmxProtocol::sacn}) {
        start(protocol);
        const std::string sound = protocol == DmxProtocol::sacn ? sacn('a', 100, 1, {1, 2}) : artnet({1, 2});
        for (std::size_t size = 0; size < sound.size(); ++size) EXPECT_EQ(send(sound.substr(0, size)), "");
        EXPECT_EQ(receiver->connection().dropped, sound.size());
        for (std::uint32_t seed = 0; seed < 5000; ++seed) receiver->receive(damaged(sound, seed), text(seed), now);
        EXPECT_LE(receiver->take(show, {}, now).size(), 2U);
    }
    EXPECT_FALSE(parse_artnet(artnet(std::vector<int>(514))));
    EXPECT_LT(messages.all.copy().size(), 2000U);
}

TEST_F(Dmx, ItsPortAnswersAPollAndIsNamedWhenItIsInUse) {
    show.settings.artnet_port = free_port();
    show.settings.dmx.artnet_universe = 0x123;
    const auto input = listen_for_dmx(DmxProtocol::artnet, show.settings, messages.notify());
    EXPECT_THAT(error_from([&] { listen_for_dmx(DmxProtocol::artnet, show.settings, messages.notify()); }),
                HasSubstr("in use"));
    UdpSocket desk(UdpSocket::Role::listen, loopback(0));
    desk.send("Art-Net\0\0\x20\0\x0E\0\0"s, loopback(show.settings.artnet_port));
    const std::string reply(desk.receive(60s).value().bytes);
    EXPECT_EQ(reply.substr(8, 6) + reply[18] + reply[19] + reply[190], bytes({0, 0x21, 127, 0, 0, 1, 1, 2, 3}));
    desk.send(artnet({0, 0}, 0, 0x123), loopback(show.settings.artnet_port));
    EXPECT_TRUE(eventually([&] { return input->take(show, {}, Clock::now()).size() == 2; }));
}

}  // namespace
}  // namespace followspot::test
