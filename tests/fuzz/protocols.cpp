#include "tests/fuzz/protocols.h"

#include "io/beacons.h"
#include "io/link_messages.h"
#include "io/midi_receiver.h"
#include "io/osc_inbox.h"
#include "io/pjlink.h"
#include "io/schedule.h"
#include "io/stage_map.h"
#include "io/tuio_scene.h"
#include "io/zones.h"

namespace followspot::test {
namespace {

using Packets = std::span<const std::string>;

constexpr TimePoint start = TimePoint() + 100h;
constexpr Duration interval = 20ms;

void ignore(Severity /*severity*/, const std::string& /*words*/) {}

const Show& show() {
    static const Show patched{{.midi = {.patch = "note 60: go; cc 7: dimmer"}, .timecode = {.source = "mtc"}},
                              {{.name = "one", .layers = {{}}}, {.name = "two", .number = "2.5"}}};
    return patched;
}

void take_dmx(Packets packets) {
    DmxMerger artnet(DmxProtocol::artnet), sacn(DmxProtocol::sacn);
    for (TimePoint now = start; const std::string& bytes : packets) {
        now += interval;
        for (const auto& [packet, merger] : {std::pair(parse_artnet(bytes), &artnet), {parse_sacn(bytes), &sacn}}) {
            if (packet) merger->receive(*packet, now);
            merger->levels(now);
        }
    }
}

void take_psn(Packets packets) {
    static const Venue venue = make_venue();
    Beacons beacons(show().settings);
    for (TimePoint now = start; const std::string& bytes : packets) {
        if (const std::optional<PsnPacket> packet = parse_psn(bytes)) beacons.receive(*packet, now += interval);
        beacons.observe({.size = {640, 480}}, venue, 0, now);
    }
}

void take_osc(Packets packets) {
    static const Endpoint sender = local_endpoint("127.0.0.1", 9000);
    OscInbox inbox(ignore);
    WarningLimiter warnings(ignore);
    TuioScene scene;
    for (TimePoint now = start; const std::string& bytes : packets) {
        inbox.receive({bytes, sender}, now += interval);
        commands_for(inbox.take(now), show(), {}, warnings, now);
        if (const auto messages = parse_osc(bytes)) scene.receive(*messages, "tracker", now);
        scene.objects();
    }
}

void take_midi(Packets packets) {
    MidiReceiver receiver("desk", ignore);
    for (TimePoint now = start; const std::string& bytes : packets) {
        receiver.receive(bytes, now += interval);
        receiver.take(show(), {}, now);
    }
}

void take_link(Packets packets) {
    ClockOffset clock;
    SlotTable slots(show().settings);
    for (const std::string& bytes : packets) {
        std::optional<LinkMessage> message = parse_link(bytes, clock.offset().value_or(Duration()));
        if (const auto* state = message ? std::get_if<LinkState>(&*message) : nullptr) clock.add(*state, start);
        if (auto* world = message ? std::get_if<WorldState>(&*message) : nullptr) {
            for (const Track& track : world->tracks) place(track, start);
            slots.update(std::make_shared<const WorldState>(std::move(*world)), start);
            slots.states(start, interval);
        }
    }
}

void take_pjlink(Packets packets) {
    pjlink_login(packets[0], "secret");
    pjlink_lamps(pjlink_value("LAMP", packets[1]));
    pjlink_errors(pjlink_value("ERST", packets[2]));
}

void read_schedule(Packets texts) {
    constexpr LocalTime from{24h * 20000};
    const Timetable timetable({.hours = texts[0], .holidays = texts[1], .events = texts[2]});
    timetable.between(from, from + 48h);
    timetable.catch_up(from);
}

void read_zones(Packets texts) {
    ZoneWatcher({.areas = texts[0], .events = texts[1]}).update(std::array{ZoneWatcher::Visitor{1, {1, 1}}}, start);
}

void read_patches(Packets texts) {
    for (const PatchEntry& entry : parse_patch({.patch = texts[0]})) command_for(entry, 200, show(), {});
    parse_midi_patch(texts[1]);
}

}  // namespace

void try_receiving(std::string_view bytes) {
    constexpr std::array parsers{take_dmx,    take_psn,      take_osc,   take_midi,   take_link,
                                 take_pjlink, read_schedule, read_zones, read_patches};
    if (bytes.empty()) return;
    const auto parse = parsers[static_cast<unsigned char>(bytes[0] - '0') % parsers.size()];
    // Each has memory of its own, so that a sanitizer sees a read past its end.
    std::vector<std::string> packets;
    for (std::size_t from = 1, end = 0; from <= bytes.size(); from = end + packet_end.size()) {
        end = std::min(bytes.find(packet_end, from), bytes.size());
        packets.emplace_back(bytes.substr(from, end - from));
    }
    packets.resize(std::max<std::size_t>(packets.size(), 3));
    try {
        parse(packets);
    } catch (const Error&) {
        return;
    }
}

}  // namespace followspot::test

#ifdef FOLLOWSPOT_FUZZ
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    followspot::test::try_receiving({reinterpret_cast<const char*>(data), size});
    return 0;
}
#endif
