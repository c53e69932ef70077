#pragma once

// Slots as moving lights and sound systems get them. docs/theatre.md lists the messages.

#include <functional>

#include "io/sink.h"
#include "io/stage_map.h"

namespace followspot {

/// Turns one frame of slots after another into UDP packets. It remembers the frames before.
using SlotEncoder = std::function<std::vector<std::string>(std::span<const SlotState> states, TimePoint now)>;

SlotEncoder psn_encoder(const SinkAddress& address);
SlotEncoder stage_encoder(const SinkAddress& address);
SlotEncoder adm_encoder(const SinkAddress& address);

}  // namespace followspot
