#include "engine/theatre_recipes.h"

#include "core/text.h"
#include "io/dmx_input.h"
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

Recipe zones_recipe(const Settings& settings, const Notify& notify) {
    Recipe recipe = input_recipe("zones", settings, {"zones.", "stage."});
    recipe.make = [=](const std::stop_token&) -> Part { return watch_zones(settings, notify); };
    recipe.install = [](const Part& part, ShowParts& parts) {
        const auto zones = std::static_pointer_cast<WatchingInput>(part);
        parts.inputs.push_back(zones);
        parts.engine.sinks.emplace_back(zones, &zones->sink());
    };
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
        check(setting, action.words, [&] { command_for(action, show, inputs); });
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
    return problems;
}

Connections connections_of(const ShowParts& parts) {
    Connections all;
    for (const auto& input : parts.inputs) std::ranges::move(input->connections(), std::back_inserter(all));
    for (const auto& sink : parts.engine.sinks) std::ranges::move(sink->connections(), std::back_inserter(all));
    return all;
}

}  // namespace followspot
