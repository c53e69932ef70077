#pragma once

#include <map>

#include "core/warning_limiter.h"
#include "io/connection.h"
#include "io/osc.h"
#include "io/udp.h"
#include "show/command.h"

namespace followspot {

/// Between two calls of `take`. Settings and cues are not counted: they are never left out.
inline constexpr std::size_t most_look_changes = 256, most_status_requests = 16, most_casting_commands = 128;
/// A time tag further ahead, or more messages than this waiting for theirs, and a message is carried out at once.
inline constexpr Duration longest_osc_wait = 10s;
inline constexpr std::size_t most_waiting_messages = 256;

/// What has been asked over OSC, without repeats.
struct OscRequests {
    struct Change {
        std::string path;
        Value value;
    };
    struct Cue {
        /// With a target: to a look by its name or its place from 1, or by its cue number. Without: by so many steps.
        enum class Verb { go, start, load, fade_out };

        std::optional<Value> target;
        long steps = 0;
        Verb verb = Verb::go;
    };

    std::vector<Change> changes;  ///< The last for each path, in the order in which they came.
    std::vector<Cue> cues;
    std::vector<Endpoint> status_to, cue_status_to;
    /// In the order in which they came.
    std::vector<std::variant<AssignPerformer, ReleasePerformer, SwapPerformers>> casting;
};

/// Collects OSC messages in bounded memory, however many come. Reads no clock. One thread at a time.
class OscInbox {
public:
    explicit OscInbox(Notify notify) : warnings_(std::move(notify)) {}

    void receive(const Datagram& datagram, TimePoint now);

    /// All that is due.
    OscRequests take(TimePoint now);

    const Connection& connection() const { return connection_; }

private:
    void release_due(TimePoint now);
    void accept(const OscMessage& message, const Endpoint& sender, TimePoint now);
    bool dispatch(const std::string& command, const OscMessage& message, const Endpoint& sender);
    void add_change(const std::string& path, Value value);
    void add_cue(const OscRequests::Cue& cue);
    void add_casting(std::string_view verb, const OscMessage& message);
    void add_numbered_cue(std::string_view number_and_verb, const OscMessage& message);
    static void add_status_request(const OscMessage& message, const Endpoint& sender, std::vector<Endpoint>& receivers);

    WarningLimiter warnings_;
    Connection connection_{"OSC commands"};
    OscRequests requests_;
    std::size_t look_changes_ = 0;
    std::multimap<TimePoint, std::pair<OscMessage, Endpoint>> waiting_;
};

/// The changes, cues and names that this show can take, as commands. Warns of the others.
std::vector<Command> commands_for(const OscRequests& requests, const Show& current, const ShaderInputs& inputs,
                                  WarningLimiter& warnings, TimePoint now);

}  // namespace followspot
