#include "io/osc_inbox.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/text.h"
#include "io/action.h"
#include "io/names.h"
#include "show/cast.h"
#include "show/cues.h"
#include "show/live_state.h"

namespace followspot {
namespace {

constexpr std::string_view our_prefix = "/followspot/";
constexpr std::size_t longest_address = 256, most_arguments = 64, longest_text = 16384;
constexpr std::size_t most_cues = 64;
/// A button sends 1, which is not meant as a port.
constexpr int lowest_reply_port = 1024, highest_reply_port = 65535;

bool within_limits(const OscMessage& message) {
    std::size_t text_bytes = 0;
    for (std::size_t i = 0; i < message.arguments.size(); ++i) text_bytes += message.word(i).size();
    return message.address.size() <= longest_address && message.arguments.size() <= most_arguments &&
           text_bytes <= longest_text;
}

Value value_of(const OscMessage& message) {
    if (message.arguments.empty()) fail("it needs a value");
    if (message.arguments.size() == 1) {
        if (const auto* on = std::get_if<bool>(&message.arguments[0])) return *on;
        if (const auto* words = std::get_if<std::string>(&message.arguments[0])) return *words;
    }
    std::vector<double> numbers(message.arguments.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        if (!message.number(i)) fail("expected one on/off value, one string, or numbers");
        numbers[i] = *message.number(i);
    }
    return numbers.size() == 1 ? Value(numbers[0]) : Value(numbers);
}

/// A desk has only faders, which send a fraction whatever they are patched to.
Value from_fader(const Parameter& parameter, const Value& value) {
    const auto* number = std::get_if<double>(&value);
    if (number != nullptr && parameter.kind == Parameter::Kind::toggle) return *number >= 0.5;
    return number != nullptr && parameter.kind == Parameter::Kind::whole ? std::round(*number) : value;
}

/// A button sends a second message, with zero, when it is let go.
bool is_press(const OscMessage& message) {
    const Parameter button{.kind = Parameter::Kind::toggle};
    return message.arguments.empty() || std::get<bool>(button.checked(from_fader(button, value_of(message))));
}

std::string why_unknown(const std::string& address) {
    std::vector<std::string> known;
    for (const char* command : {"blackout", "dimmer", "freeze", "look", "cue", "go", "back", "fade_out", "status",
                                "status/cue", "performer/assign", "performer/release", "performer/swap"})
        known.push_back(text(our_prefix, command));
    for (const SettingDeclaration& setting : setting_declarations())
        std::ranges::replace(known.emplace_back(text(our_prefix, setting.name)), '.', '/');
    return "no such address" + (address.starts_with(our_prefix) ? suggestion(address, known) : "");
}

/// An OSC address should have no spaces, so an underscore may stand for one in the name of a look or a performer.
std::string with_true_name(const Show& show, const std::string& path) {
    std::vector<std::string> starts;
    starts.reserve(show.looks.size() + show.performers.size());
    for (const Look& look : show.looks) starts.push_back(lower_case("looks." + look.name + "."));
    for (const Performer& one : show.performers) starts.push_back(lower_case("performers." + one.name + "."));
    const std::string lower = lower_case(path);
    if (std::ranges::any_of(starts, [&](const std::string& start) { return lower.starts_with(start); })) return path;
    for (const std::string& start : starts) {
        std::string written = start;
        std::ranges::replace(written, ' ', '_');
        if (lower.starts_with(written)) return start + path.substr(start.size());
    }
    return path;
}

/// Unlike settings, these have no end of different paths.
bool is_of_list(const std::string& path) {
    return path.starts_with("looks.") || path.starts_with("performers.");
}

void check_names(const Show& show, const SwapPerformers& swap) {
    for (const std::string& name : {swap.first, swap.second}) place_in_cast(show.performers, name);
}

void check_names(const Show& show, const auto& command) {
    place_in_cast(show.performers, command.name);
}

/// By its name, or else by its place from 1.
std::size_t place_of_look(const Show& show, const Value& target) {
    const std::string name = value_text(target);
    const std::optional<double> number = parse_number(name);
    const bool named =
        std::holds_alternative<std::string>(target) && std::ranges::count(show.looks, name, &Look::name) > 0;
    if (named || !number) return name.empty() ? 0 : show.place_of(name);
    if (*number < 1 || *number > static_cast<double>(show.looks.size()) || *number != std::floor(*number))
        fail("there is no cue ", excerpt(name), "; cues are numbered from 1 to ", show.looks.size(),
             " here, by their places. For a cue's own number send /followspot/cue/NUMBER/start");
    return static_cast<std::size_t>(*number) - 1;
}

Command command_for(const OscRequests::Cue& cue, const Show& show) {
    using enum OscRequests::Cue::Verb;
    if (cue.verb == fade_out) return FadeOut();
    if (!cue.target) return StepCues{cue.steps};
    if (cue.verb == go) return GoToCue{static_cast<long>(place_of_look(show, *cue.target))};
    const std::size_t place = place_of_number(show.looks, value_text(*cue.target));
    return cue.verb == load ? Command(SetPlayhead{place}) : GoToCue{static_cast<long>(place)};
}

}  // namespace

void OscInbox::receive(const Datagram& datagram, TimePoint now) {
    release_due(now);
    const auto warn = [&](const auto&... cause) {
        warnings_.add(now, [&] { return text("OSC from ", datagram.sender.host(), ": ", cause...); });
    };
    const std::optional<std::vector<OscMessage>> messages = parse_osc(datagram.bytes);
    if (!messages) {
        warn("a malformed packet");
        ++connection_.dropped;
        return;
    }
    if (!messages->empty())
        connection_.note(text(short_name(messages->back().address), " from ", datagram.sender.host()), now);
    for (const OscMessage& message : *messages) {
        if (!within_limits(message)) {
            ++connection_.dropped;
            warn("a message is past the limits of ", longest_address, " bytes of address, ", most_arguments,
                 " values and ", longest_text, " bytes of text");
        } else if (message.wait > 0s && message.wait <= longest_osc_wait && waiting_.size() < most_waiting_messages) {
            waiting_.emplace(now + message.wait, std::pair(message, datagram.sender));
        } else {
            if (message.wait > 0s)
                warn("a time tag is ignored, since at most ", most_waiting_messages, " messages wait, for at most ",
                     to_seconds(longest_osc_wait), " s; do the two clocks agree?");
            accept(message, datagram.sender, now);
        }
    }
}

OscRequests OscInbox::take(TimePoint now) {
    release_due(now);
    look_changes_ = 0;
    return std::exchange(requests_, {});
}

void OscInbox::release_due(TimePoint now) {
    for (; !waiting_.empty() && waiting_.begin()->first <= now; waiting_.erase(waiting_.begin()))
        accept(waiting_.begin()->second.first, waiting_.begin()->second.second, now);
}

void OscInbox::accept(const OscMessage& message, const Endpoint& sender, TimePoint now) {
    const auto warn = [&](const auto& cause) {
        warnings_.add(now, [&] { return text("OSC ", excerpt(message.address), ": ", cause()); });
    };
    try {
        const bool ours = lower_case(message.address).starts_with(our_prefix);
        if (!ours || !dispatch(message.address.substr(our_prefix.size()), message, sender))
            warn([&] { return why_unknown(message.address); });
    } catch (const Error& error) {
        warn([&] { return error.what(); });
    }
}

/// False for an unknown command. Settings are checked here, so that a wrong value cannot displace a right one.
bool OscInbox::dispatch(const std::string& command, const OscMessage& message, const Endpoint& sender) {
    std::string path = command;
    std::ranges::replace(path, '/', '.');
    const std::string lower = lower_case(path);
    const bool is_short = lower == "blackout" || lower == "dimmer" || lower == "freeze";
    if (lower == "go" || lower == "back") {
        if (is_press(message)) add_cue({.steps = lower == "go" ? 1 : -1});
    } else if (lower == "cue" || lower == "look" || lower == "master.look") {
        add_cue({value_of(message)});
    } else if (lower.starts_with("cue.")) {
        add_numbered_cue(std::string_view(lower).substr(lower.find('.') + 1), message);
    } else if (lower == "fade_out") {
        if (is_press(message)) add_cue({.verb = OscRequests::Cue::Verb::fade_out});
    } else if (lower == "status" || lower == "status.cue") {
        add_status_request(message, sender, lower == "status" ? requests_.status_to : requests_.cue_status_to);
    } else if (lower == "performer.assign" || lower == "performer.release" || lower == "performer.swap") {
        add_casting(lower.substr(lower.find('.') + 1), message);
    } else if (is_of_list(lower)) {
        add_change(lower.substr(0, lower.find('.')) + path.substr(path.find('.')), value_of(message));
    } else if (const SettingDeclaration* setting = find_setting(is_short ? "master." + lower : lower)) {
        check_remote_access("OSC", *setting);
        add_change(setting->name, setting->checked(from_fader(*setting, value_of(message))));
    } else {
        return false;
    }
    return true;
}

void OscInbox::add_change(const std::string& path, Value value) {
    const bool is_new = std::erase_if(requests_.changes, [&](const auto& old) { return old.path == path; }) == 0;
    if (is_new && is_of_list(path) && ++look_changes_ > most_look_changes)
        fail("past the limit of ", most_look_changes, " different values of looks at once");
    requests_.changes.push_back({path, std::move(value)});
}

void OscInbox::add_cue(const OscRequests::Cue& cue) {
    std::vector<OscRequests::Cue>& cues = requests_.cues;
    const auto is_step = [](const OscRequests::Cue& one) { return one.steps != 0; };
    if (cue.target && cues.size() >= most_cues) fail("past the limit of ", most_cues, " different cues at once");
    if (!is_step(cue))
        std::erase_if(cues, [&](const OscRequests::Cue& old) {
            return !is_step(old) && old.target == cue.target && old.verb == cue.verb;
        });
    // Steps in opposite directions do not cancel at the ends of the list, so they are kept apart while there is room.
    if (is_step(cue) && !cues.empty() && is_step(cues.back()) &&
        (cues.back().steps * cue.steps > 0 || cues.size() >= most_cues)) {
        cues.back().steps += cue.steps;
        if (cues.back().steps == 0) cues.pop_back();
    } else {
        cues.push_back(cue);
    }
}

void OscInbox::add_numbered_cue(std::string_view number_and_verb, const OscMessage& message) {
    using enum OscRequests::Cue::Verb;
    const std::size_t dot = number_and_verb.rfind('.');
    const std::string_view verb = dot == std::string_view::npos ? "" : number_and_verb.substr(dot + 1);
    if (verb != "start" && verb != "load") fail("expected /followspot/cue/NUMBER/start or /followspot/cue/NUMBER/load");
    const std::string number = checked_cue_number(number_and_verb.substr(0, dot));
    if (is_press(message)) add_cue({.target = number, .verb = verb == "start" ? start : load});
}

void OscInbox::add_casting(std::string_view verb, const OscMessage& message) {
    if (requests_.casting.size() == most_casting_commands)
        fail("past the limit of ", most_casting_commands, " commands for performers at once");
    const std::string name(message.word(0)), other(message.word(1));
    if (verb == "assign") {
        const double id = message.number(1).value_or(0);
        if (name.empty() || id < 1 || id > std::numeric_limits<std::int32_t>::max() || id != std::floor(id))
            fail("it needs a performer's name, and then a track's ID");
        requests_.casting.emplace_back(AssignPerformer{name, static_cast<std::uint32_t>(id)});
    } else if (verb == "release") {
        if (name.empty()) fail("it needs a performer's name");
        requests_.casting.emplace_back(ReleasePerformer{name});
    } else {
        if (name.empty() || other.empty()) fail("it needs the names of two performers");
        requests_.casting.emplace_back(SwapPerformers{name, other});
    }
}

void OscInbox::add_status_request(const OscMessage& message, const Endpoint& sender, std::vector<Endpoint>& receivers) {
    // An answer has the same address, and answering that would never end.
    if (message.arguments.size() > 1) return;
    const double port = message.number(0).value_or(0);
    const Endpoint to =
        port >= lowest_reply_port && port <= highest_reply_port ? sender.with_port(static_cast<int>(port)) : sender;
    const auto same = [&](const Endpoint& other) { return std::memcmp(&other.address, &to.address, to.length) == 0; };
    if (std::ranges::any_of(receivers, same)) return;
    if (receivers.size() == most_status_requests)
        fail("past the limit of ", most_status_requests, " status requests at once");
    receivers.push_back(to);
}

std::vector<Command> commands_for(const OscRequests& requests, const Show& current, const ShaderInputs& inputs,
                                  WarningLimiter& warnings, TimePoint now) {
    std::vector<Command> commands;
    if (requests.changes.empty() && requests.cues.empty() && requests.casting.empty()) return commands;
    // Each is tried on a copy, since what one may set depends on those before it. A fader needs no copy of the cues.
    const bool only_live = std::ranges::all_of(requests.changes, is_live, &OscRequests::Change::path);
    Show show = only_live ? Show{current.settings, {current.looks.front()}, current.performers} : current;
    const auto attempt = [&](const std::string& subject, const auto& work) {
        try {
            work();
        } catch (const Error& error) {
            warnings.add(now, [&] { return text("OSC ", excerpt(subject), ": ", error.what()); });
        }
    };
    for (const OscRequests::Change& change : requests.changes) {
        attempt(change.path, [&] {
            const std::string path = with_true_name(show, change.path);
            const Control control = control_at(show, path, inputs);
            check_remote_access("OSC", control.parameter);
            const Value value = from_fader(control.parameter, change.value);
            control.assign(value);
            commands.emplace_back(SetValue{path, value});
        });
    }
    const auto cast = [&](const auto& command) {
        check_names(show, command);
        commands.emplace_back(command);
    };
    for (const auto& request : requests.casting) attempt("performer", [&] { std::visit(cast, request); });
    for (const OscRequests::Cue& cue : requests.cues)
        attempt("cue", [&] { commands.push_back(command_for(cue, only_live ? current : show)); });
    return commands;
}

}  // namespace followspot
