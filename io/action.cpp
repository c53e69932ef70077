#include "io/action.h"

#include <algorithm>

#include "core/text.h"
#include "io/midi.h"
#include "show/cues.h"

namespace followspot {
namespace {

constexpr const char* actor = "an action";

OscArgument argument_of(std::string_view word) {
    constexpr double largest_whole = 2e9;
    const std::optional<double> number = parse_number(word);
    if (!number) return std::string(word);
    if (word.find_first_of(".eE") != std::string_view::npos || std::abs(*number) > largest_whole) return *number;
    return static_cast<std::int32_t>(*number);
}

void read_osc(std::string_view rest, Action& action) {
    const std::vector<std::string> words = items_of(rest, ' ');
    if (words.size() < 2 || !words[1].starts_with('/')) fail("expected osc ADDRESS:PORT /OSC/ADDRESS and any values");
    // A name server could hold up the show's control.
    const Destination destination = parse_destination(words[0]);
    action.to = local_endpoint(destination.host, destination.port);
    action.message.address = words[1];
    for (const std::string& word : std::span(words).subspan(2)) action.message.arguments.push_back(argument_of(word));
    if (osc_bytes(action.message).size() > largest_sent_packet) fail("the limit is ", largest_sent_packet, " bytes");
}

bool is_of_list(const std::string& path) {
    return path.starts_with("looks.") || path.starts_with("performers.");
}

/// Null if it may be changed.
const char* ban_on(const Parameter& parameter) {
    constexpr std::array<std::string_view, 8> network{"network.",  "stage.", "dmx.",      "zones.",
                                                      "schedule.", "midi.",  "timecode.", "link."};
    constexpr std::array<std::string_view, 5> restarting{"output.size", "output.rate", "output.area",
                                                         "output.prime_offload", "model.cuda_device"};
    if (parameter.kind == Parameter::Kind::file || parameter.name == "props.names")
        return "name a file, a device, a pipeline or a host";
    if (is_among(parameter.name, network)) return "change the network's settings";
    return is_among(parameter.name, restarting) ? "restart the output or choose the GPU" : nullptr;
}

}  // namespace

void check_remote_access(std::string_view who, const Parameter& parameter) {
    if (const char* ban = ban_on(parameter)) fail(who, " may not ", ban);
}

bool has_remote_access(const Parameter& parameter) {
    return ban_on(parameter) == nullptr;
}

std::string full_path(std::string_view path) {
    const std::string lower = lower_case(path);
    if (is_of_list(lower)) return text(lower.substr(0, lower.find('.')), path.substr(path.find('.')));
    return lower == "dimmer" || lower == "blackout" || lower == "freeze" ? "master." + lower : lower;
}

Parameter remote_parameter(std::string_view who, const Show& show, const std::string& path,
                           const ShaderInputs& inputs) {
    // A fader on a setting needs no copy of the cues.
    Show copy = is_of_list(path) || path.ends_with("look") ? show : Show{show.settings, {Look()}};
    Parameter parameter = control_at(copy, path, inputs).parameter;
    check_remote_access(who, parameter);
    return parameter;
}

std::pair<std::string, std::string> first_word(std::string_view words) {
    words = trimmed(words);
    const std::size_t blank = std::min(words.find(' '), words.size());
    return {std::string(words.substr(0, blank)), std::string(trimmed(words.substr(blank)))};
}

Action parse_action(std::string_view words) {
    using enum Action::Kind;
    Action action{.words = std::string(trimmed(words))};
    about(excerpt(action.words), [&] {
        const auto [first, rest] = first_word(words);
        const std::string verb = lower_case(first);
        if (verb == "go" || verb == "back" || verb == "fade_out") {
            if (!rest.empty()) fail(verb, " takes no value");
            action.kind = verb == "go" ? go : verb == "back" ? back : fade_out;
        } else if (verb == "osc") {
            action.kind = osc;
            read_osc(rest, action);
        } else if (verb == "midi") {
            action.kind = midi;
            action.value = midi_bytes(rest);
        } else if (rest.empty() && first.find('=') == std::string::npos) {
            fail(
                "expected cue NUMBER, go, back, fade_out, a setting and its value, midi MESSAGE, or osc ADDRESS:PORT "
                "/OSC/ADDRESS");
        } else if (verb == "cue") {
            action.target = rest;
        } else {
            const std::size_t sign = words.find('=');
            action.kind = set;
            action.target = full_path(sign == std::string_view::npos ? first : trimmed(words.substr(0, sign)));
            action.value = sign == std::string_view::npos ? rest : std::string(trimmed(words.substr(sign + 1)));
            if (!is_of_list(action.target) && !action.target.ends_with("look"))
                command_for(action, Show{.looks = {Look()}}, {});
        }
    });
    return action;
}

std::vector<Action> parse_actions(std::string_view list) {
    std::vector<Action> actions;
    for (const std::string& entry : entries_of(list)) actions.push_back(parse_action(entry));
    return actions;
}

std::optional<Command> command_for(const Action& action, const Show& show, const ShaderInputs& inputs) {
    using enum Action::Kind;
    switch (action.kind) {
        case cue:
            return GoToCue{static_cast<long>(parse_number(action.target) ? place_of_number(show.looks, action.target)
                                                                         : show.place_of(action.target))};
        case go: return StepCues{1};
        case back: return StepCues{-1};
        case fade_out: return FadeOut();
        case osc: return std::nullopt;
        case midi: return SendMidi{action.value};
        case set: break;
    }
    Show copy = show;
    const Control control = control_at(copy, action.target, inputs);
    check_remote_access(actor, control.parameter);
    control.assign(action.value);
    return SetValue{action.target, action.value};
}

void ActionRunner::attempt(std::string_view what, TimePoint now, const std::function<void()>& work) {
    try {
        work();
        if (what == failed_) fault_.clear();
    } catch (const Error& error) {
        failed_ = what;
        fault_ = text(excerpt(what), ": ", error.what());
        warnings_.add(now, [&] { return text(subject_, ": ", fault_); });
    }
}

void ActionRunner::run(const Action& action, const Show& show, const ShaderInputs& inputs, TimePoint now,
                       std::vector<Command>& commands) {
    if (action.kind == Action::Kind::osc) return send(action.message, action.to, now);
    attempt(action.words, now, [&] { commands.push_back(*command_for(action, show, inputs)); });
}

void ActionRunner::send(const OscMessage& message, const Endpoint& to, TimePoint now) {
    const std::string name = text("OSC to ", to.host(), ":", to.port());
    attempt(name, now, [&] {
        const UdpSocket& socket = sockets_.try_emplace(name, UdpSocket::Role::talk, to).first->second;
        if (socket.send(osc_bytes(message), to)) return;
        const std::string cause = system_cause();
        sockets_.erase(name);
        fail(cause);
    });
}

}  // namespace followspot
