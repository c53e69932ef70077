#pragma once

#include "core/time.h"
#include "io/connection.h"
#include "show/command.h"
#include "show/timeline.h"

namespace followspot {

/// What a leader has its followers show. Its time points are on the clock of the machine that holds it.
struct LeaderState {
    CueStart cue;
    TimePoint due;             ///< When that cue goes on stage.
    std::uint64_t serial = 0;  ///< Another for each start of a cue.
    ShowClocks clocks;
    double dimmer = 1;
    bool blackout = false, freeze = false, faded_out = false;

    bool operator==(const LeaderState&) const = default;
};

/// Something outside the program that gives the show commands.
class Input {
public:
    Input() = default;
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    virtual ~Input() = default;

    /// What has come since the last call, for the show as it is now. On the control thread, so it must not wait.
    virtual std::vector<Command> take(const Show& show, const ShaderInputs& shader_inputs, TimePoint now) = 0;

    /// On the control thread.
    virtual Connections connections() const = 0;

    // Most inputs have no part in these. They too are for the control thread, after `take`.

    virtual std::optional<TimecodeReading> timecode() const { return std::nullopt; }
    /// What the machine that it follows said last.
    virtual std::optional<LeaderState> leader() const { return std::nullopt; }
    virtual bool leads() const { return false; }
    virtual void lead(const LeaderState& /*state*/) {}
    /// False if it has no MIDI output.
    virtual bool send_midi(const std::string& /*bytes*/) { return false; }
};

}  // namespace followspot
