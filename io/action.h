#pragma once

// What a zone, a time of day or a lost signal can make the show do. docs/theatre.md lists the actions.

#include <map>

#include "core/warning_limiter.h"
#include "io/osc.h"
#include "io/udp.h"
#include "show/command.h"

namespace followspot {

/// Throws for what no input may change: files, hosts, the inputs' own settings, and what would restart the output.
/// `who` starts the message.
void check_remote_access(std::string_view who, const Parameter& parameter);
bool has_remote_access(const Parameter& parameter);

/// The path of a setting, which for dimmer, blackout and freeze may be given without its group.
std::string full_path(std::string_view path);

/// The declaration of what an input may change at this path. Throws if the show has no such thing.
Parameter remote_parameter(std::string_view who, const Show& show, const std::string& path, const ShaderInputs& inputs);

/// What comes before the first blank, and what comes after it.
std::pair<std::string, std::string> first_word(std::string_view words);

struct Action {
    enum class Kind { cue, go, back, fade_out, set, osc, midi };

    Kind kind = Kind::cue;
    std::string words;   ///< As it was typed.
    std::string target;  ///< A cue's number or name, or a path.
    std::string value;   ///< For MIDI, its bytes.
    Endpoint to;
    OscMessage message;

    bool is_message() const { return kind == Kind::osc || kind == Kind::midi; }
};

/// Throws for what could be right in no show.
Action parse_action(std::string_view words);
std::vector<Action> parse_actions(std::string_view list);

/// Nothing for one that sends OSC. Throws if this show cannot do it.
std::optional<Command> command_for(const Action& action, const Show& show, const ShaderInputs& inputs);

/// Carries out actions for one input. Never waits. One thread at a time.
class ActionRunner {
public:
    ActionRunner(std::string subject, Notify notify) : subject_(std::move(subject)), warnings_(std::move(notify)) {}

    /// One that fails gives a warning.
    void run(const Action& action, const Show& show, const ShaderInputs& inputs, TimePoint now,
             std::vector<Command>& commands);
    void send(const OscMessage& message, const Endpoint& to, TimePoint now);

    /// Gives a warning for any Error from `work`.
    void attempt(std::string_view what, TimePoint now, const std::function<void()>& work);

    /// The last failure, until the same thing has succeeded.
    const std::string& fault() const { return fault_; }

private:
    std::string subject_, failed_, fault_;
    WarningLimiter warnings_;
    std::map<std::string, UdpSocket> sockets_;
};

}  // namespace followspot
