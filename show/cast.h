#pragma once

// A show's cast list. Who is who on stage is live state, which the commands in show/command.h change.

#include "show/show.h"

namespace followspot {

inline constexpr std::size_t longest_performer_name = 64;

std::span<const Member<Performer>> performer_fields();

/// In any letter case. Throws, with the nearest name, if the cast has none such.
std::size_t place_in_cast(std::span<const Performer> cast, std::string_view name);

/// Adds to the end, in a colour that no other has while there are such. Throws for a name that is taken or unfit, and
/// then changes nothing.
Performer& add_performer(Show& show, std::string_view name);

/// `key` is one of `performer_fields`. A new name is carried into the layers that select the old one.
Control performer_control(Show& show, Performer& performer, std::string_view key);

/// Names the first performer that the layer selects and the cast lacks, for the operator; empty if there is none.
std::string missing_performer(const Layer& layer, std::span<const Performer> cast);

}  // namespace followspot
