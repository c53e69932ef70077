#include "io/midi.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "show/cues.h"

namespace followspot {
namespace {

using Words = std::vector<std::string>;

constexpr int note_off = 0x80, note_on = 0x90, control_change = 0xB0, program_change = 0xC0, full = 127;
constexpr std::array<std::string_view, 3> kind_names{"note", "cc", "program"};

int number_of(const std::string& word, double lowest, double highest) {
    const Parameter number{.kind = Parameter::Kind::whole, .lowest = lowest, .highest = highest};
    return static_cast<int>(std::get<double>(number.checked(word)));
}

/// Takes NAME NUMBER from the end.
std::optional<int> take_option(Words& words, std::string_view name, double lowest, double highest) {
    if (words.size() < 2 || words[words.size() - 2] != name) return std::nullopt;
    const int number = number_of(words.back(), lowest, highest);
    words.resize(words.size() - 2);
    return number;
}

/// Leaves in `words` what follows the control's number.
std::optional<MidiControl> take_control(Words& words) {
    const int channel = take_option(words, "channel", 1, 16).value_or(0);
    const auto* kind = std::ranges::find(kind_names, words.empty() ? "" : words[0]);
    if (words.size() < 2 || kind == kind_names.end()) return std::nullopt;
    const int number = number_of(words[1], 0, full);
    words.erase(words.begin(), words.begin() + 2);
    return MidiControl{static_cast<MidiControl::Kind>(kind - kind_names.begin()), number, channel};
}

std::string bytes_of(std::initializer_list<int> numbers) {
    std::string bytes;
    for (const int number : numbers) bytes += static_cast<char>(number);
    return bytes;
}

bool is_data(std::string_view bytes) {
    return std::ranges::none_of(bytes, [](char byte) { return (byte & 0x80) != 0; });
}

}  // namespace

MidiControl parse_midi_control(std::string_view words) {
    Words rest = items_of(lower_case(words), ' ');
    const std::optional<MidiControl> control = take_control(rest);
    if (!control || !rest.empty())
        fail("expected note NUMBER, cc NUMBER or program NUMBER, and perhaps channel NUMBER");
    return *control;
}

std::string midi_control_text(const MidiControl& control) {
    return text(kind_names[static_cast<std::size_t>(control.kind)], ' ', control.number,
                control.channel > 0 ? text(" channel ", control.channel) : "");
}

std::optional<MidiMove> parse_midi_move(std::string_view message) {
    using enum MidiControl::Kind;
    if (message.size() < 2 || !is_data(message.substr(1))) return std::nullopt;
    const int status = message[0] & 0xF0, channel = (message[0] & 0xF) + 1;
    if (message.size() != (status == program_change ? 2 : 3)) return std::nullopt;
    switch (status) {
        case note_off: return MidiMove{{note, message[1], channel}, 0};
        case note_on: return MidiMove{{note, message[1], channel}, message[2] > 0 ? full : 0};
        case control_change: return MidiMove{{cc, message[1], channel}, message[2]};
        case program_change: return MidiMove{{program, message[1], channel}, full};
        default: return std::nullopt;
    }
}

std::optional<ShowControlMessage> parse_show_control(std::string_view message) {
    constexpr std::size_t data_at = 6, time_size = 5, longest = 128;
    if (message.size() <= data_at || message.size() > longest || !message.starts_with("\xF0\x7F") || message[3] != 2 ||
        message.back() != '\xF7' || !is_data(message.substr(1, message.size() - 2)))
        return std::nullopt;
    using enum ShowControlMessage::Code;
    ShowControlMessage parsed{message[2], message[5]};
    if (parsed.code != go && parsed.code != timed_go && parsed.code != load && parsed.code != go_off) return parsed;
    std::string_view data = message.substr(data_at, message.size() - data_at - 1);
    if (parsed.code == timed_go && data.size() < time_size) return std::nullopt;
    if (parsed.code == timed_go) data.remove_prefix(time_size);
    // The cue's list and path follow it, after zeros.
    parsed.cue = data.substr(0, data.find('\0'));
    return parsed.cue.find_first_not_of("0123456789.") == std::string::npos ? std::optional(parsed) : std::nullopt;
}

std::string midi_bytes(std::string_view words) {
    constexpr int lighting_format = 1;
    Words rest = items_of(lower_case(words), ' ');
    if (!rest.empty() && rest[0] == "go") {
        const int device = take_option(rest, "device", 0, full).value_or(ShowControlMessage::all_devices);
        if (rest.size() > 2) fail("expected midi go CUE, and perhaps device NUMBER");
        return bytes_of({0xF0, 0x7F, device, 2, lighting_format, ShowControlMessage::go}) +
               checked_cue_number(rest.size() > 1 ? rest[1] : "") + '\xF7';
    }
    using enum MidiControl::Kind;
    const std::optional<MidiControl> control = take_control(rest);
    if (!control || rest.size() > (control->kind == program ? 0 : 1) || (control->kind == cc && rest.empty()))
        fail("expected midi note NUMBER, midi cc NUMBER VALUE, midi program NUMBER or midi go CUE");
    const int channel = std::max(control->channel, 1) - 1, level = rest.empty() ? full : number_of(rest[0], 0, full);
    if (control->kind == program) return bytes_of({program_change + channel, control->number});
    if (control->kind == cc) return bytes_of({control_change + channel, control->number, level});
    return bytes_of({note_on + channel, control->number, level, note_off + channel, control->number, 0});
}

}  // namespace followspot
