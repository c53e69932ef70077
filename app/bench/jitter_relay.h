#pragma once

#include <deque>
#include <random>

#include "core/descriptor.h"
#include "core/worker.h"

namespace followspot {

/// A TCP port on the loopback address that was free a moment ago.
int free_tcp_port();

/// A poor network on the loopback address: it passes one TCP connection at a time on to a port, and holds each piece
/// back for a random time.
class JitterRelay {
public:
    JitterRelay(int to_port, Duration jitter);

    int port() const { return port_; }

    /// Any thread. While it is cut nothing passes, and nothing says so.
    void set_cut(bool cut) { cut_ = cut; }

private:
    struct End {
        std::optional<Descriptor> socket;
        std::deque<std::pair<TimePoint, std::string>> to_send;
    };

    void step();

    Descriptor listener_;
    int port_, to_port_;
    Duration jitter_;
    std::atomic<bool> cut_ = false;
    std::optional<std::array<End, 2>> ends_;
    std::mt19937 random_{1};
    Worker thread_;
};

}  // namespace followspot
