#pragma once

#include <deque>
#include <memory>

#include "core/error.h"
#include "io/input.h"
#include "show/cue_player.h"

namespace followspot {

/// Keeps the cues in step with timecode and with other machines. Reads no clock. Cues are given as they are drawn, and
/// their clips are marked to chase.
class CueSync {
public:
    explicit CueSync(Notify notify) : notify_(std::move(notify)) {}

    /// The changes of a leader's master controls, as commands.
    std::vector<Command> take(std::span<const std::shared_ptr<Input>> inputs);

    /// Moves the player as the timecode or the leader asks, and tells any followers. `master` has the live state.
    /// True if what is drawn has changed.
    bool step(std::span<const std::shared_ptr<Input>> inputs, std::span<Look> cues, CuePlayer& player,
              const Settings& master, TimePoint now);

    /// After the cues have been made anew.
    void take_edit(std::span<Look> cues, const CuePlayer& player);

    /// The player's running cue, but for the moment during which a leader holds a change back.
    std::size_t on_stage(const CuePlayer& player) const { return held_ ? *held_ : player.state().running; }

    /// Of that cue's fade: what had passed when a jump reached it.
    Duration missed() const { return missed_; }

    const ShowClocks& clocks() const { return clocks_; }

private:
    static constexpr std::size_t most_changes = 64;

    struct Change {
        CueStart start;
        TimePoint due;
        bool is_leaders = false;
    };

    void announce(const CueStart& start, TimePoint due);
    void put_on_stage(const Change& change, std::span<Look> cues, CuePlayer& player, TimePoint now);

    Notify notify_;
    Timeline timeline_;
    ShowClocks clocks_;
    CueState seen_;  ///< The player's, when it was last looked at.
    std::deque<Change> changes_;
    CueStart shown_;  ///< It has no name while the cue on stage keeps its own time.
    std::optional<std::size_t> held_;
    Duration missed_{}, delay_{};
    LeaderState told_;  ///< To followers.
    std::optional<LeaderState> heard_;
};

}  // namespace followspot
