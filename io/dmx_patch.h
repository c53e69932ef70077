#pragma once

#include "io/action.h"
#include "io/dmx.h"

namespace followspot {

/// What one channel does, or several side by side.
struct PatchEntry {
    std::string words;  ///< As it was typed.
    int address = 1;    ///< Of its first channel in the universe.
    int width = 1;      ///< Two for 16 bits, and three or four for a colour.
    std::string path;   ///< Or cue, go, back or fade_out.
    /// What the lowest and the highest level mean, if not the ends of the setting's own range.
    std::optional<std::pair<double, double>> range;
    const char* who = "DMX";  ///< In messages.

    bool is_button() const { return path == "go" || path == "back" || path == "fade_out"; }

    /// Its channels as one number, with the first the most significant.
    std::uint32_t level_in(const DmxLevels& levels) const;
};

/// Sets its path and its range from what follows its colon. Throws for what could be right in no show.
void read_target(std::string target, PatchEntry& entry);

/// In the order of their channels. Throws, naming the entry, also for two that overlap.
std::vector<PatchEntry> parse_patch(const DmxSettings& settings);

/// For a button, its press. Nothing for a cue channel at zero. Throws if this show cannot do it.
std::optional<Command> command_for(const PatchEntry& entry, std::uint32_t level, const Show& show,
                                   const ShaderInputs& inputs);

/// What its levels mean, in words. Throws if this show has no such thing, or if DMX cannot set it.
std::string meaning_of(const PatchEntry& entry, const Show& show, const ShaderInputs& inputs);

/// CSV with a row for each channel, to make a desk's fixture from. Throws.
std::string channel_list(const Show& show, const ShaderInputs& inputs);

/// Turns a stream of levels into changes, so that the console and OSC keep what the desk does not touch. Its memory is
/// bounded however seldom they are taken.
class PatchFollower {
public:
    struct Change {
        const PatchEntry* entry = nullptr;
        std::uint32_t level = 0;
    };

    explicit PatchFollower(std::vector<PatchEntry> patch) : patch_(std::move(patch)), levels_(patch_.size()) {}

    void receive(const DmxLevels& levels);

    /// The next levels all count as changes, as the first did. A button that is then down has not been pressed.
    void forget() { levels_.assign(patch_.size(), std::nullopt); }

    std::vector<Change> take() { return std::exchange(changes_, {}); }

private:
    std::vector<PatchEntry> patch_;
    std::vector<std::optional<std::uint32_t>> levels_;
    std::vector<Change> changes_;
};

}  // namespace followspot
