#pragma once

#include "io/dmx_patch.h"
#include "io/midi.h"
#include "io/timecode_follower.h"

namespace followspot {

/// What one key or knob does: an action when it is pressed, or else what a DMX channel could.
struct MidiEntry {
    MidiControl control;
    std::optional<Action> action;
    PatchEntry fader;  ///< Its words are the whole entry's in either case.
};

/// Throws, naming the entry, also for a fader that is patched twice.
std::vector<MidiEntry> parse_midi_patch(std::string_view patch);

/// The patch with this control doing that, and nothing else any more. Throws if `target` is wrong.
std::string with_learned(std::string_view patch, std::string_view control, std::string_view target);

/// Turns one port's messages into commands and timecode. It takes its settings from the show as they change, so that
/// the port stays connected. Reads no clock. One thread at a time.
class MidiReceiver {
public:
    static constexpr std::size_t most_waiting = 1024, longest_message = 128;

    MidiReceiver(const std::string& port, const Notify& notify);

    void receive(std::string_view message, TimePoint now);
    std::vector<Command> take(const Show& show, const ShaderInputs& inputs, TimePoint now);

    std::optional<TimecodeReading> timecode() const { return follower_ ? follower_->reading() : std::nullopt; }
    Connections connections() const;

private:
    void take_settings(const Settings& settings);
    void take_move(const MidiMove& move, const Show& show, const ShaderInputs& inputs, TimePoint now);
    void take_show_control(const ShowControlMessage& message, const Show& show, TimePoint now);

    Notify notify_;
    Connection connection_;
    ActionRunner runner_;
    std::vector<std::pair<std::string, TimePoint>> waiting_;
    std::vector<Command> commands_;

    std::string patch_text_, patch_fault_;
    std::vector<MidiEntry> patch_;
    std::array<std::array<bool, 128>, 16> is_down_{};  ///< By channel and controller.
    std::map<std::size_t, int> levels_;                ///< The newest of each fader, by its entry.

    MtcDecoder mtc_;
    std::optional<TimecodeFollower> follower_;
};

}  // namespace followspot
