#include "io/midi_receiver.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "show/cues.h"

namespace followspot {
namespace {

constexpr int full = 127, pressed = 64;

bool is_fader(const std::string& target) {
    const auto [first, rest] = first_word(lower_case(target));
    if (first == "go" || first == "back" || first == "fade_out" || target.find('=') != std::string::npos) return false;
    return rest.empty() || rest.starts_with("from ") || first.starts_with("looks.") || first.starts_with("performers.");
}

MidiEntry parse_entry(const std::string& words) {
    const std::size_t colon = words.find(':');
    if (colon == std::string::npos) fail("expected such as note 60: go, or cc 7: dimmer");
    MidiEntry entry{parse_midi_control(words.substr(0, colon)), std::nullopt, {.words = words, .who = "MIDI"}};
    const std::string target = words.substr(colon + 1);
    if (is_fader(target)) {
        read_target(target, entry.fader);
        if (entry.fader.path == "cue" && entry.control.kind != MidiControl::Kind::cc) fail("give the cue's number");
    } else {
        entry.action = parse_action(target);
    }
    return entry;
}

std::optional<std::size_t> find_number(const Show& show, const std::string& number) {
    try {
        return place_of_number(show.looks, number);
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

std::vector<MidiEntry> parse_midi_patch(std::string_view patch) {
    constexpr std::size_t most = 512;
    std::vector<MidiEntry> entries;
    for (const std::string& words : entries_of(patch)) {
        if (entries.size() == most) fail("the limit is ", most, " entries");
        MidiEntry entry = about(excerpt(words), [&] { return parse_entry(words); });
        for (const MidiEntry& other : entries) {
            if (other.control.overlaps(entry.control) && !(other.action && entry.action))
                fail(excerpt(other.fader.words), " and ", excerpt(words), " overlap");
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

std::string with_learned(std::string_view patch, std::string_view control, std::string_view target) {
    const MidiControl learned = parse_midi_control(control);
    std::string words;
    for (const MidiEntry& entry : parse_midi_patch(patch)) {
        if (!entry.control.overlaps(learned)) words += entry.fader.words + "; ";
    }
    words += text(control, ": ", trimmed(target));
    parse_midi_patch(words);
    return words;
}

MidiReceiver::MidiReceiver(const std::string& port, const Notify& notify)
    : notify_(notify), connection_{"MIDI from " + port}, runner_("MIDI", notify) {}

void MidiReceiver::receive(std::string_view message, TimePoint now) {
    if (message.empty() || message.size() > longest_message || waiting_.size() == most_waiting) {
        ++connection_.dropped;
    } else {
        waiting_.emplace_back(message, now);
    }
}

void MidiReceiver::take_settings(const Settings& settings) {
    if (settings.timecode.source != "mtc") {
        follower_.reset();
    } else if (!follower_) {
        follower_.emplace("MIDI timecode");
    }
    if (patch_text_ == settings.midi.patch) return;
    patch_text_ = settings.midi.patch;
    try {
        patch_ = parse_midi_patch(patch_text_);
        patch_fault_.clear();
    } catch (const Error& error) {
        patch_fault_ = text("midi.patch: ", error.what());
        notify_(Severity::warning, patch_fault_ + "; the show goes on as it was");
    }
}

void MidiReceiver::take_move(const MidiMove& move, const Show& show, const ShaderInputs& inputs, TimePoint now) {
    const MidiControl& control = move.control;
    const bool is_knob = control.kind == MidiControl::Kind::cc, is_high = move.level >= pressed;
    const bool was_down = is_knob && std::exchange(is_down_[control.channel - 1][control.number], is_high);
    if (is_knob || is_high) {
        connection_.control = midi_control_text(control);
        connection_.note(is_knob ? text(connection_.control, " at ", move.level) : connection_.control, now);
    }
    for (std::size_t index = 0; index < patch_.size(); ++index) {
        const MidiEntry& entry = patch_[index];
        if (!entry.control.overlaps(control)) continue;
        if (!entry.action) levels_[index] = move.level;
        if (entry.action && is_high && !was_down) runner_.run(*entry.action, show, inputs, now, commands_);
    }
}

void MidiReceiver::take_show_control(const ShowControlMessage& message, const Show& show, TimePoint now) {
    using enum ShowControlMessage::Code;
    constexpr int all = ShowControlMessage::all_devices;
    const int own = show.settings.midi.device_id;
    const std::optional<std::size_t> place = message.cue.empty() ? std::nullopt : find_number(show, message.cue);
    const auto carry_out = [&]() -> std::string {
        if (message.device != own && message.device != all && own != all) return text("for device ", message.device);
        // A desk sends every cue of its own, and few of those are ours.
        if (!message.cue.empty() && !place) return text("for cue ", message.cue, ", which this show lacks");
        switch (message.code) {
            case go:
            case timed_go:
                commands_.push_back(place ? Command(GoToCue{static_cast<long>(*place)}) : StepCues{1});
                return "GO " + message.cue;
            case load:
                if (place) commands_.emplace_back(SetPlayhead{*place});
                return "LOAD " + message.cue;
            case go_off:
                if (!place || *place == show.current_look()) commands_.emplace_back(FadeOut());
                return "GO_OFF " + message.cue;
            case all_off: commands_.emplace_back(SetValue{"master.blackout", true}); return "ALL_OFF";
            case restore: commands_.emplace_back(SetValue{"master.blackout", false}); return "RESTORE";
            case reset: commands_.insert(commands_.end(), {FadeOut(), SetPlayhead{0}}); return "RESET";
            default: return text("command ", message.code, ", which is not followed");
        }
    };
    connection_.control.clear();
    connection_.note(text("Show Control ", trimmed(carry_out())), now);
}

std::vector<Command> MidiReceiver::take(const Show& show, const ShaderInputs& inputs, TimePoint now) {
    take_settings(show.settings);
    for (const auto& [message, arrival] : std::exchange(waiting_, {})) {
        if (MtcDecoder::is_mtc(message)) {
            const std::optional<TimecodeFrame> frame = mtc_.receive(message, arrival);
            if (frame && follower_) follower_->receive(*frame, arrival);
        } else if (const std::optional<MidiMove> move = parse_midi_move(message)) {
            take_move(*move, show, inputs, now);
        } else if (const std::optional<ShowControlMessage> command = parse_show_control(message)) {
            take_show_control(*command, show, now);
        } else {
            ++connection_.dropped;
        }
    }
    for (const std::pair<const std::size_t, int>& moved : std::exchange(levels_, {})) {
        const PatchEntry& fader = patch_[moved.first].fader;
        runner_.attempt(fader.words, now, [&] {
            const int level = fader.path == "cue" ? moved.second : moved.second * 255 / full;
            if (auto command = command_for(fader, level, show, inputs)) commands_.push_back(std::move(*command));
        });
    }
    if (follower_) follower_->advance(show.settings.timecode, now);
    return std::exchange(commands_, {});
}

Connections MidiReceiver::connections() const {
    Connections all{connection_};
    all.front().fault = patch_fault_.empty() ? runner_.fault() : patch_fault_;
    if (follower_) all.push_back(follower_->connection());
    return all;
}

}  // namespace followspot
