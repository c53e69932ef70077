#pragma once

#include "show/show.h"

namespace followspot {

/// What the operator is doing now. It is never saved or undone; the `master` values in a show's file are those that
/// the show opens with.
struct LiveState {
    std::string cue;  ///< A look's name; empty for the first.
    double dimmer = 1;
    bool blackout = false;
    bool freeze = false;
    bool test_card = false;

    bool operator==(const LiveState&) const = default;
};

/// Whether the setting with this path is part of that.
bool is_live(std::string_view path);

LiveState live_state_of(const Show& show);
Show with_live_state(Show show, const LiveState& live);
Show without_live_state(Show show);

/// The cue follows its look, as in `cue_among`.
Show with_live_state_of(Show show, const Show& other);

/// Which of these looks is the show's current one, as a value for `master.look`: the one of that name, or else a new
/// name for the same layers, or else the one that has taken its place.
std::string cue_among(std::span<const Look> looks, const Show& show);

}  // namespace followspot
