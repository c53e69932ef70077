#include "show/theatre_settings.h"

#include "show/settings.h"

namespace followspot {
namespace {

template <typename Group>
Member<Settings> part_of(Group Settings::* group, const Member<Group>& member) {
    return {member, [group, get = member.get](const Settings& settings) { return get(settings.*group); },
            [group, store = member.store](Settings& settings, const Value& value) { store(settings.*group, value); }};
}

}  // namespace

std::vector<SettingDeclaration> theatre_declarations() {
    using enum Parameter::Kind;
    // clang-format off
    return {
        {field(&Settings::osc_port, {"network.osc_port", whole, "The UDP port on which to listen for OSC commands; 0 is off", 0, 65535}), "--osc-port"},
        {field(&Settings::osc_address, {"network.osc_address", file, "The local address on which to listen for OSC, TUIO, PosiStageNet, DMX and followers; 127.0.0.1 accepts this machine only, and 0.0.0.0 every network"}), "--osc-address"},
        {field(&Settings::osc_tracks, {"network.osc_tracks", file, "Sends the objects' positions to this HOST:PORT as plain OSC"}), "--osc-tracks"},
        {field(&Settings::tuio, {"network.tuio", file, "Sends the objects' positions to this HOST:PORT as TUIO"}), "--tuio"},
        {field(&Settings::send, {"network.send", file, "Sends the objects' positions to these destinations: SCHEME://HOST:PORT with the scheme osc, tuio, psn, stage or adm, separated by commas"}), "--send"},
        {field(&Settings::psn, {"network.psn", file, "Sends the objects' positions in metres to this HOST:PORT as PosiStageNet; add ?ahead_ms=150 for a slow moving light"}), "--psn"},
        {field(&Settings::artnet_port, {"network.artnet_port", whole, "The UDP port on which to listen for Art-Net, usually 6454; 0 is off", 0, 65535}), "--artnet-port"},
        {field(&Settings::sacn_port, {"network.sacn_port", whole, "The UDP port on which to listen for sACN, usually 5568; 0 is off", 0, 65535}), "--sacn-port"},
        {field(&Settings::oscquery_port, {"network.oscquery_port", whole, "The TCP port on which to answer OSCQuery, so that controllers find what OSC can set; 0 is off", 0, 65535}), "--oscquery-port"},

        {part_of(&Settings::stage, field(&StageSettings::origin_x_m, {"stage.origin_x_m", number, "How far the stage's zero point is to the right of the point below the camera", -1000, 1000})), "--stage-origin-x-m"},
        {part_of(&Settings::stage, field(&StageSettings::origin_y_m, {"stage.origin_y_m", number, "How far the stage's zero point is in front of the point below the camera", -1000, 1000})), "--stage-origin-y-m"},
        {part_of(&Settings::stage, field(&StageSettings::turn_deg, {"stage.turn_deg", number, "The angle from the way that the camera faces to upstage, anticlockwise as seen from above", -180, 180})), "--stage-turn-deg"},
        {part_of(&Settings::stage, field(&StageSettings::picture_width_m, {"stage.picture_width_m", number, "With no 3D calibration the camera's image is taken for a plan of the stage, this wide", 0.01, 1000})), "--picture-width-m"},
        {part_of(&Settings::stage, field(&StageSettings::picture_depth_m, {"stage.picture_depth_m", number, "The depth of that plan", 0.01, 1000})), "--picture-depth-m"},
        {part_of(&Settings::stage, field(&StageSettings::slot_names, {.name = "stage.slots", .help = "The performers, props or classes that have slots 1, 2, 3 and so on, separated by commas; by default the cast and then the props"})), "--stage-slots"},

        {part_of(&Settings::dmx, field(&DmxSettings::artnet_universe, {"dmx.artnet_universe", whole, "The Art-Net universe, counted from 0", 0, 32767})), "--artnet-universe"},
        {part_of(&Settings::dmx, field(&DmxSettings::sacn_universe, {"dmx.sacn_universe", whole, "The sACN universe, counted from 1", 1, 63999})), "--sacn-universe"},
        {part_of(&Settings::dmx, field(&DmxSettings::address, {"dmx.address", whole, "The DMX address of the patch's channel 1", 1, 512})), "--dmx-address"},
        {part_of(&Settings::dmx, field(&DmxSettings::patch, {.name = "dmx.patch", .help = "What each channel does, such as 1: dimmer; 2: blackout; 3: cue; 4-5: master.search_light"})), "--dmx-patch"},
        {part_of(&Settings::dmx, field(&DmxSettings::on_loss, {.name = "dmx.on_loss", .help = "What to do when the signal is lost, such as fade_out or cue 99; by default everything holds"})), "--dmx-on-loss"},

        {part_of(&Settings::zones, field(&ZoneSettings::areas, {.name = "zones.areas", .help = "Named areas of the floor in metres, such as Door: -1,2,1,3; Plinth: 0,5,0.8"})), "--zones"},
        {part_of(&Settings::zones, field(&ZoneSettings::events, {.name = "zones.events", .help = "What they do, such as Door enter: cue 2; Door empty: cue 1"})), "--zone-events"},
        {part_of(&Settings::zones, field(&ZoneSettings::classes, {.name = "zones.classes", .help = "The classes that count in zones, separated by commas; all if empty"})), "--zone-classes"},
        {part_of(&Settings::zones, field(&ZoneSettings::margin_m, {"zones.margin_m", number, "How far outside a zone someone must be to have left it", 0, 10})), "--zone-margin-m"},
        {part_of(&Settings::zones, field(&ZoneSettings::leave_after_s, {"zones.leave_after_s", number, "How long someone must be outside, or lost, to have left", 0, 600})), "--zone-leave-after-s"},
        {part_of(&Settings::zones, field(&ZoneSettings::cooldown_s, {"zones.cooldown_s", number, "The least time before the same line of events acts again", 0, 3600})), "--zone-cooldown-s"},
        {part_of(&Settings::zones, field(&ZoneSettings::send_to, {.name = "zones.send_to", .help = "Sends every zone's comings and goings as OSC to these ADDRESS:PORT, separated by commas"})), "--zones-to"},

        {part_of(&Settings::schedule, field(&ScheduleSettings::hours, {.name = "schedule.hours", .help = "Opening hours, such as Tue-Fri 10:00-18:00; Sat,Sun 11:00-17:00; always open if empty"})), "--hours"},
        {part_of(&Settings::schedule, field(&ScheduleSettings::holidays, {.name = "schedule.holidays", .help = "Dates with other hours, such as 12-25 closed; 2030-12-31 10:00-14:00"})), "--holidays"},
        {part_of(&Settings::schedule, field(&ScheduleSettings::events, {.name = "schedule.events", .help = "What happens at a time of day while open, such as 12:00: cue 3; Sat 15:30: cue 5"})), "--timed-events"},
        {part_of(&Settings::schedule, field(&ScheduleSettings::on_open, {.name = "schedule.on_open", .help = "What to do at opening time"})), "--on-open"},
        {part_of(&Settings::schedule, field(&ScheduleSettings::on_close, {.name = "schedule.on_close", .help = "What to do at closing time"})), "--on-close"},
        {part_of(&Settings::schedule, field(&ScheduleSettings::time_zone, {.name = "schedule.time_zone", .help = "Such as Europe/Berlin; by default this machine's"})), "--time-zone"},
        {part_of(&Settings::schedule, field(&ScheduleSettings::projectors, {.name = "schedule.projectors", .help = "Projectors to switch and watch over PJLink: HOST or HOST:PORT, separated by commas"})), "--pjlink"},
        {part_of(&Settings::schedule, field(&ScheduleSettings::password, {.name = "schedule.password", .help = "Their PJLink password, if they have one"})), "--pjlink-password"},
        {part_of(&Settings::schedule, field(&ScheduleSettings::warm_up_s, {"schedule.warm_up_s", number, "How long before opening time the projectors are switched on", 0, 3600})), "--warm-up-s"},

        {part_of(&Settings::midi, field(&MidiSettings::input, {"midi.input", file, "The MIDI port to listen to: a part of its name, or virtual for a port of our own that other programs connect to"})), "--midi-in"},
        {part_of(&Settings::midi, field(&MidiSettings::output, {"midi.output", file, "The MIDI port that midi actions are sent to: a part of its name, or virtual"})), "--midi-out"},
        {part_of(&Settings::midi, field(&MidiSettings::system, {"midi.system", choice, "Whether the MIDI ports are ALSA's or JACK's", 0, 0, {"alsa", "jack"}})), "--midi-system"},
        {part_of(&Settings::midi, field(&MidiSettings::patch, {.name = "midi.patch", .help = "What notes and controllers do, such as note 60: go; cc 7: dimmer; cc 1 channel 2: master.search_light"})), "--midi-patch"},
        {part_of(&Settings::midi, field(&MidiSettings::device_id, {"midi.device_id", whole, "This machine's device ID in MIDI Show Control; 127 answers to every ID", 0, 127})), "--msc-device-id"},

        {part_of(&Settings::timecode, field(&TimecodeSettings::source, {"timecode.source", choice, "The timecode that fires cues: mtc from the MIDI input, or ltc from a sound input", 0, 0, {"off", "mtc", "ltc"}})), "--timecode"},
        {part_of(&Settings::timecode, field(&TimecodeSettings::device, {"timecode.device", file, "The sound input that LTC comes in on, by its ALSA name, such as plughw:1"})), "--ltc-device"},
        {part_of(&Settings::timecode, field(&TimecodeSettings::channel, {"timecode.channel", whole, "The channel of that input, counted from 1", 1, 64})), "--ltc-channel"},
        {part_of(&Settings::timecode, field(&TimecodeSettings::freewheel_s, {"timecode.freewheel_s", number, "How long the time runs on when the timecode drops out, before it counts as stopped", 0.1, 60})), "--freewheel-s"},
        {part_of(&Settings::timecode, field(&TimecodeSettings::offset_ms, {"timecode.offset_ms", number, "Added to the timecode; raise it if cues and clips come late", -10000, 10000})), "--timecode-offset-ms"},

        {part_of(&Settings::link, field(&LinkSettings::port, {"link.port", whole, "Leads other machines, which connect to this TCP port; 0 is off", 0, 65535})), "--lead"},
        {part_of(&Settings::link, field(&LinkSettings::leader, {"link.leader", file, "Follows the cues and the master of the machine that leads at this HOST:PORT"})), "--leader"},
        {part_of(&Settings::link, field(&LinkSettings::delay_ms, {"link.delay_ms", number, "On the leader: how long a change of cue is held back, so that it reaches every follower before it is due", 0, 1000})), "--link-delay-ms"},
    };
    // clang-format on
}

}  // namespace followspot
