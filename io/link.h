#pragma once

// Several machines that run one show.

#include "io/zone_input.h"

namespace followspot {

inline constexpr std::size_t most_followers = 16;

/// On `link.port`. Throws if the port cannot be had.
std::unique_ptr<WatchingInput> lead_followers(const Settings& settings, const Notify& notify);

/// Takes the cues and the master from HOST:PORT. Throws for a wrong address, and does not wait for the leader.
std::unique_ptr<Input> follow_leader(const std::string& address, const Notify& notify);

}  // namespace followspot
