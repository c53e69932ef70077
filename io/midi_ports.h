#pragma once

#include <memory>

#include "core/error.h"
#include "io/input.h"

namespace followspot {

/// Both throw if the port cannot be opened, naming those that there are. One that is unplugged later is waited for.
std::unique_ptr<Input> listen_for_midi(const MidiSettings& settings, const Notify& notify);
/// It gives no commands, and takes those for `send_midi`.
std::unique_ptr<Input> open_midi_output(const MidiSettings& settings, const Notify& notify);

}  // namespace followspot
