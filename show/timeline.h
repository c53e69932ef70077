#pragma once

// Cues and their clips on a clock that something outside keeps. Cues are given as `cues_as_drawn` makes them.

#include "show/look.h"
#include "show/timecode.h"

namespace followspot {

/// A cue that has gone on stage.
struct CueStart {
    std::string name;
    ShowMoment moment;
    /// When each of its clips began: earlier than the cue, if it plays on from those before. By a hash of the clip.
    std::map<std::uint64_t, ShowMoment> clips;

    bool operator==(const CueStart&) const = default;
};

CueStart start_cue(const Look& cue, ShowMoment moment, const CueStart& before);

/// Makes its clips chase the clock, or with null lets them run by themselves.
void set_chase(Look& cue, const CueStart* start);

/// Fires cues by their timecodes, and runs their waits and follows on that time. Reads no clock.
class Timeline {
public:
    struct Position {
        std::size_t place = 0;
        CueStart start;
    };

    /// The cue to go to, if that has changed: the one that playing from the start would have reached by now.
    std::optional<Position> advance(std::span<const Look> cues, const TimecodeReading& reading, TimePoint now);

    /// The list is another from the next `advance` on.
    void take_edit() { next_change_ = Duration::min(); }

private:
    std::optional<Position> replay(std::span<const Look> cues, TimecodeRate rate);

    std::optional<Position> position_;
    Duration reached_{}, next_change_ = Duration::min();
    std::uint32_t jumps_ = 0;
};

}  // namespace followspot
