#pragma once

// How far a cue has come, from 0 to 1.

#include <algorithm>

#include "show/cue_player.h"

namespace followspot {

inline double fade_progress(std::span<const Look> cues, const CueState& state, TimePoint now) {
    const double fade_s = cues[state.running].fade_s;
    return fade_s > 0 ? std::clamp(to_seconds(now - state.started) / fade_s, 0.0, 1.0) : 1;
}

/// Through the wait of the cue that is waiting, or else through the running one's follow. Zero if nothing is due.
inline double countdown_progress(std::span<const Look> cues, const CueState& state, TimePoint now) {
    const double length_s = state.waiting ? cues[*state.waiting].wait_s : cues[state.running].follow_s;
    return state.due && length_s > 0 ? std::clamp(1 - to_seconds(*state.due - now) / length_s, 0.0, 1.0) : 0;
}

}  // namespace followspot
