#include "engine/theatre_recipes.h"

#include "core/text.h"
#include "io/dmx_input.h"
#include "io/link.h"
#include "io/ltc_input.h"
#include "io/midi_ports.h"
#include "io/midi_receiver.h"
#include "io/oscquery.h"
#include "io/schedule_input.h"
#include "io/zone_input.h"
#include "io/zones.h"

namespace followspot {
namespace {

/// It is made anew when one of `paths` changes.
Recipe input_recipe(const char* setting, const Settings& settings, std::initializer_list<std::string_view> paths) {
    return {.setting = setting,
            .key = text(setting, '\n', values_text(settings, paths)),
            .install = [](const Part& part,
                          ShowParts& parts) { parts.inputs.push_back(std::static_pointer_cast<Input>(part)); },
            .is_optional = true};
}

Recipe dmx_recipe(DmxProtocol protocol, const Settings& settings, const Notify& notify) {
    const bool is_artnet = protocol == DmxProtocol::artnet;
    const char* setting = is_artnet ? "network.artnet_port" : "network.sacn_port";
    Recipe recipe = input_recipe(setting, settings, {setting, "network.osc_address", "dmx."});
    recipe.device = text("UDP port ", is_artnet ? settings.artnet_port : settings.sacn_port);
    recipe.is_retryable = true;
    recipe.make = [=](const std::stop_token&) -> Part { return listen_for_dmx(protocol, settings, notify); };
    recipe.check = [=] {
        const DmxReceiver tried(protocol, settings.dmx, notify);
        local_endpoint(settings.osc_address, 0);
    };
    return recipe;
}

void install_watcher(const Part& part, ShowParts& parts) {
    const auto watcher = std::static_pointer_cast<WatchingInput>(part);
    parts.inputs.push_back(watcher);
    parts.engine.sinks.emplace_back(watcher, &watcher->sink());
}

/// For an input that holds a port or a device, and so is tried until it has that.
template <typename Open>
Recipe holding(Recipe recipe, const std::string& device, const Open& open, std::function<void()> check = [] {}) {
    recipe.device = device;
    recipe.is_retryable = true;
    recipe.make = [open, check](const std::stop_token&) -> Part {
        check();
        return open();
    };
    recipe.check = std::move(check);
    return recipe;
}

void add_midi_and_timecode(const Settings& settings, const Notify& notify, std::vector<Recipe>& recipes) {
    const MidiSettings& midi = settings.midi;
    const TimecodeSettings& timecode = settings.timecode;
    if (!midi.input.empty())
        recipes.push_back(holding(input_recipe("midi.input", settings, {"midi.input", "midi.system"}), "the MIDI input",
                                  [midi, notify] { return listen_for_midi(midi, notify); }));
    if (!midi.output.empty())
        recipes.push_back(holding(input_recipe("midi.output", settings, {"midi.output", "midi.system"}),
                                  "the MIDI output", [midi, notify] { return open_midi_output(midi, notify); }));
    if (timecode.source == "ltc")
        recipes.push_back(holding(input_recipe("timecode.source", settings, {"timecode.device", "timecode.channel"}),
                                  "the sound input", [timecode, notify] { return listen_for_ltc(timecode, notify); }));
    if (timecode.source == "mtc" && midi.input.empty()) {
        recipes.push_back(input_recipe("timecode.source", settings, {"timecode.source"}));
        recipes.back().make = [](const std::stop_token&) -> Part { fail("mtc needs a port in midi.input"); };
    }
}

Recipe oscquery_recipe(const Settings& settings, const Notify& notify) {
    return holding(
        input_recipe("network.oscquery_port", settings, {"network.oscquery_port", "network.osc_address"}),
        text("TCP port ", settings.oscquery_port), [=] { return serve_oscquery(settings, notify); },
        [port = settings.osc_port] {
            if (port == 0) fail("OSCQuery needs a port in network.osc_port too, for the commands");
        });
}

Recipe link_recipe(const Settings& settings, const Notify& notify) {
    const LinkSettings& link = settings.link;
    const auto check = [link] {
        if (link.port != 0 && !link.leader.empty()) fail("a machine leads or follows: clear link.port or link.leader");
        if (link.port == 0) parse_destination(link.leader);
    };
    if (link.port == 0)
        return holding(
            input_recipe("link.leader", settings, {"link.leader"}), "the leader",
            [link, notify] { return follow_leader(link.leader, notify); }, check);
    Recipe recipe = holding(
        input_recipe("link.port", settings, {"link.port", "link.leader", "network.osc_address"}),
        text("TCP port ", link.port), [=] { return lead_followers(settings, notify); }, check);
    recipe.install = install_watcher;
    return recipe;
}

Recipe zones_recipe(const Settings& settings, const Notify& notify) {
    Recipe recipe = input_recipe("zones", settings, {"zones.", "stage."});
    recipe.make = [=](const std::stop_token&) -> Part { return watch_zones(settings, notify); };
    recipe.install = install_watcher;
    return recipe;
}

Recipe schedule_recipe(const Settings& settings, const Notify& notify) {
    Recipe recipe = input_recipe("schedule", settings, {"schedule."});
    recipe.make = [schedule = settings.schedule, notify](const std::stop_token&) -> Part {
        return run_schedule(schedule, notify);
    };
    recipe.check = [schedule = settings.schedule] { check_schedule(schedule); };
    return recipe;
}

bool has_schedule(const ScheduleSettings& schedule) {
    return !(schedule.hours + schedule.holidays + schedule.events + schedule.projectors).empty();
}

}  // namespace

void add_theatre_recipes(const Settings& settings, const Notify& notify, std::vector<Recipe>& recipes) {
    if (settings.artnet_port != 0) recipes.push_back(dmx_recipe(DmxProtocol::artnet, settings, notify));
    if (settings.sacn_port != 0) recipes.push_back(dmx_recipe(DmxProtocol::sacn, settings, notify));
    if (!settings.zones.areas.empty() || !settings.zones.events.empty())
        recipes.push_back(zones_recipe(settings, notify));
    if (has_schedule(settings.schedule)) recipes.push_back(schedule_recipe(settings, notify));
    add_midi_and_timecode(settings, notify, recipes);
    if (settings.oscquery_port != 0) recipes.push_back(oscquery_recipe(settings, notify));
    if (settings.link.port != 0 || !settings.link.leader.empty()) recipes.push_back(link_recipe(settings, notify));
}

std::vector<std::string> theatre_problems(const Show& show, const ShaderInputs& inputs) {
    const Settings& settings = show.settings;
    std::vector<std::string> problems;
    const auto failure_of = [](const std::function<void()>& work) -> std::string {
        try {
            work();
            return "";
        } catch (const Error& error) {
            return error.what();
        }
    };
    const auto check = [&](const char* setting, const std::string& words, const std::function<void()>& work) {
        if (const std::string cause = failure_of(work); !cause.empty())
            problems.push_back(text(setting, ": ", excerpt(words), ": ", cause));
    };
    const auto check_action = [&](const char* setting, const Action& action) {
        check(setting, action.words, [&] {
            command_for(action, show, inputs);
            if (action.kind == Action::Kind::midi && settings.midi.output.empty())
                fail("it needs a port in midi.output");
        });
    };
    failure_of([&] {
        for (const PatchEntry& entry : parse_patch(settings.dmx))
            check("dmx.patch", entry.words, [&] { meaning_of(entry, show, inputs); });
        for (const Action& action : parse_actions(settings.dmx.on_loss)) check_action("dmx.on_loss", action);
    });
    failure_of([&] {
        const ZoneWatcher watcher(settings.zones);
        for (const ZoneRule& rule : watcher.rules()) check_action("zones.events", rule.action);
    });
    failure_of([&] {
        const Timetable timetable(settings.schedule);
        for (const Action* action : timetable.actions()) check_action("schedule", *action);
    });
    const std::string midi_problem = failure_of([&] {
        for (const MidiEntry& entry : parse_midi_patch(settings.midi.patch)) {
            if (entry.action) check_action("midi.patch", *entry.action);
            if (!entry.action) check("midi.patch", entry.fader.words, [&] { meaning_of(entry.fader, show, inputs); });
        }
    });
    if (!midi_problem.empty()) problems.push_back("midi.patch: " + midi_problem);
    return problems;
}

Connections connections_of(const ShowParts& parts) {
    Connections all;
    for (const auto& input : parts.inputs) std::ranges::move(input->connections(), std::back_inserter(all));
    for (const auto& sink : parts.engine.sinks) std::ranges::move(sink->connections(), std::back_inserter(all));
    return all;
}

}  // namespace followspot
