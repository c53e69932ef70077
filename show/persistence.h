#pragma once

// Layers' names, and layers that last from one cue to the next.

#include <optional>

#include "show/look.h"

namespace followspot {

/// Gives each look copies of the persisting layers of the looks before it, marked `inherited`. As on a tracking
/// lighting desk, the result depends only on a cue's place in the list, and not on the way that it was reached.
/// A layer persists until a look has one of its name. It lies under a later look's layers if it was at the bottom of
/// its own look, and otherwise over them. The oldest are dropped when more than `max_layers` persist.
void inherit_layers(std::span<Look> looks);

/// Layers of different looks with the same key are one running layer: they share their clock, their simulation and
/// their shader. Empty for a layer with no name.
std::string continuity_key(const Look& look, std::size_t index);

/// The number that the user knows a layer by, from 1: inherited layers do not count.
std::size_t layer_number(const Look& look, std::size_t index);

/// The number that `word` gives, or else that of the layer with this name in the named look. Empty if it is neither.
std::optional<double> number_of_layer(std::span<const Look> looks, std::string_view look, std::string_view word);

}  // namespace followspot
