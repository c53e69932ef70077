#pragma once

#include <optional>

#include "core/time.h"
#include "show/look.h"

namespace followspot {

/// Where the performance is. Cues are given by their places in the list.
struct CueState {
    std::size_t running = 0;
    std::optional<std::size_t> waiting;  ///< It has been fired, and starts at `due`.
    std::optional<std::size_t> next;     ///< The playhead: what GO fires. None at the end of the list.
    TimePoint started;                   ///< When the running cue began to fade in.
    std::optional<TimePoint> due;        ///< When the waiting cue starts, or else when the running one's follow fires.
    bool faded_out = false;              ///< Or on its way there.

    bool operator==(const CueState&) const = default;
};

/// Runs a cue list: the playhead, waits, follows and the fade to black. Reads no clock. Only `take_edit` takes longer
/// with a longer list. Each call is given the list that the last `open` or `take_edit` left it with.
class CuePlayer {
public:
    using Cues = std::span<const Look>;

    /// Starts afresh in this cue, without its wait. Its follow runs, so that an unattended show plays by itself.
    void open(Cues cues, std::size_t place, TimePoint now);

    /// Keeps to the same cues in a list that has been edited.
    void take_edit(Cues before, Cues after);

    /// Fires this cue, with its wait and its follow. The playhead goes to the cue after it.
    void fire(Cues cues, std::size_t place, TimePoint now);

    /// The same, without its wait.
    void jump(Cues cues, std::size_t place, TimePoint now);

    /// The same, for a cue whose wait and follow something else runs.
    void hold(Cues cues, std::size_t place, TimePoint started);

    /// GO so many times, or back if it is negative. Going back runs no wait or follow. Its first step cancels a
    /// wait or a fade to black, if there is one.
    void step(Cues cues, long steps, TimePoint now);

    void set_playhead(std::size_t place);

    /// Fades to black, and stops any wait or follow. The light comes back with the next cue, or with `restore`.
    void fade_out(Duration time, TimePoint now);
    void restore(TimePoint now);

    /// Starts what is due. A follow on the last cue fires the first.
    void advance(Cues cues, TimePoint now);

    const CueState& state() const { return state_; }

    /// What is left of the light, from 0 to 1.
    double level(TimePoint now) const;

    /// The cues to keep loaded, in order: all of a short list; of a long one, those that may be needed next or may
    /// still be fading.
    std::vector<std::size_t> places_to_load() const;

private:
    void start(Cues cues, std::size_t place, TimePoint now);
    void arm(Cues cues, std::size_t place, TimePoint now);
    void move_playhead();

    CueState state_;
    std::size_t count_ = 1;
    std::optional<std::size_t> parked_;    ///< Where the operator has put the playhead.
    std::array<std::size_t, 4> recent_{};  ///< As many as can be mixed in a cross-fade.
    double level_from_ = 1;
    TimePoint ramp_start_;
    Duration ramp_{};
};

}  // namespace followspot
