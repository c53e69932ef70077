#pragma once

// The parts that DMX, MIDI, timecode, zones, the schedule and other machines call for.
// The show runs on without one that cannot be made.

#include "engine/recipes.h"

namespace followspot {

void add_theatre_recipes(const Settings& settings, const Notify& notify, std::vector<Recipe>& recipes);

/// The cues, looks and layers that the patch, the zones and the schedule name and the show lacks. What is wrong with
/// those settings in themselves is left to their recipes.
std::vector<std::string> theatre_problems(const Show& show, const ShaderInputs& inputs);

/// Of every input and sink.
Connections connections_of(const ShowParts& parts);

}  // namespace followspot
