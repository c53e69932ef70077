#pragma once

// What a leader and its followers say to each other, with no sockets. Both must speak the same version.

#include <deque>
#include <variant>

#include "io/input.h"
#include "world/world_state.h"

namespace followspot {

/// A follower sends it all the time, and is answered with a `LinkState`.
struct LinkPing {
    Duration sent{};  ///< On the follower's clock.
    bool wants_world = false;
};

/// Also sent unasked, whenever the state changes.
struct LinkState {
    std::uint64_t run = 0;  ///< Another for each start of the leader, whose clock may then be another.
    Duration ping_sent{};   ///< Zero if it answers none.
    Duration sent{};        ///< On the leader's clock.
    LeaderState state;
};

/// A world has no venue here, no appearances and no raw masks.
using LinkMessage = std::variant<LinkPing, LinkState, WorldState>;

inline constexpr std::size_t largest_ping = 64, largest_link_message = 8 << 20;

std::string link_bytes(LinkMessage message);

/// Nothing if it is malformed. `offset` is taken from its time points.
std::optional<LinkMessage> parse_link(std::string_view bytes, Duration offset = {});

/// How far a leader's clock is ahead of ours. The quickest recent message in each direction tells that best, since the
/// network only ever adds delay.
class ClockOffset {
public:
    void add(const LinkState& answer, TimePoint arrival);
    std::optional<Duration> offset() const;

private:
    struct Sample {
        Duration there, back;
    };

    std::uint64_t run_ = 0;
    std::deque<Sample> samples_;
};

}  // namespace followspot
