#pragma once

// A show's looks as a cue list. A cue's number is what desks and prompt books call it, so no edit of the list changes
// the number of a cue that it leaves in.

#include <optional>

#include "show/show.h"

namespace followspot {

/// In its one spelling: "12.50" gives "12.5". Empty stays empty. Throws for what is no cue number.
std::string checked_cue_number(std::string_view typed);

/// The look's own number, or else its place from 1.
std::string cue_number(std::span<const Look> looks, std::size_t place);

/// Such as "12.5 Storm".
std::string cue_title(std::span<const Look> looks, std::size_t place);

/// Throws, with the number, if no cue has it.
std::size_t place_of_number(std::span<const Look> looks, std::string_view number);

/// Empty stands for the cue's place. Throws, naming the cue that has it, for a number that is taken.
void set_cue_number(std::span<Look> looks, std::size_t place, std::string_view number);

/// Where the cue at `place` of `before` is in `after`: under its name, or under a new name with the same layers.
std::optional<std::size_t> find_cue(std::span<const Look> after, std::span<const Look> before, std::size_t place);

/// The same, or else the cue that has taken its place.
std::size_t follow_cue(std::span<const Look> after, std::span<const Look> before, std::size_t place);

/// Gives it a number between its neighbours' if there is one, and a name that no other has. Throws if the list is full.
void insert_cue(Show& show, std::size_t place, Look look);

/// Throws if none would be left.
void remove_cues(Show& show, std::span<const std::size_t> places);

/// Puts them, in their order, before the cue that is now at `before`. Returns the first one's new place.
std::size_t move_cues(Show& show, std::span<const std::size_t> places, std::size_t before);

/// Each with the layers that it inherits from those before it, so that any part of the list can be drawn by itself.
std::vector<Look> cues_as_drawn(std::span<const Look> looks);

/// One cue with no layers.
Show empty_show();

}  // namespace followspot
