#pragma once

// MIDI messages as they are typed and as they arrive, with no ports.

#include <cstdint>
#include <optional>
#include <string>

namespace followspot {

/// A key, a knob or a program.
struct MidiControl {
    enum class Kind { note, cc, program };

    Kind kind = Kind::note;
    int number = 0;   ///< From 0 to 127.
    int channel = 0;  ///< From 1 to 16, or zero for any.

    bool overlaps(const MidiControl& other) const {
        return kind == other.kind && number == other.number &&
               (channel == other.channel || channel * other.channel == 0);
    }
};

/// Such as "note 60" or "cc 7 channel 2". Throws.
MidiControl parse_midi_control(std::string_view words);
std::string midi_control_text(const MidiControl& control);

struct MidiMove {
    MidiControl control;
    int level = 0;  ///< A controller's value. A key that goes down has 127 however hard it is struck.
};

/// Nothing for any other message.
std::optional<MidiMove> parse_midi_move(std::string_view message);

/// A message of MIDI Show Control.
struct ShowControlMessage {
    enum Code : std::uint8_t { go = 1, timed_go = 4, load = 5, all_off = 8, restore = 9, reset = 10, go_off = 11 };
    static constexpr int all_devices = 127;

    int device = 0;
    int code = 0;
    std::string cue;  ///< Digits and dots. Empty if it names none.
};

/// Nothing for any other message, or a malformed one.
std::optional<ShowControlMessage> parse_show_control(std::string_view message);

/// For what follows `midi` in an action: a status byte and its data, or for a note two of those. Throws.
std::string midi_bytes(std::string_view words);

}  // namespace followspot
