#pragma once

#include "core/error.h"
#include "io/udp.h"
#include "world/world_state.h"

namespace followspot {

/// Passes the world on to something outside the program. Its destructor may wait for the network.
class Sink {
public:
    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    /// On the tracking thread, after each observation, so it must not wait.
    virtual void offer(SharedWorld world) = 0;
};

/// Each kind's file defines one, and `io/sink_table.cpp` lists it.
struct SinkType {
    std::string_view scheme;  ///< Users write SCHEME://HOST:PORT.
    std::unique_ptr<Sink> (*make)(const Destination& destination, const Notify& notify) = nullptr;
};

/// From SCHEME://HOST:PORT. Looks no name up. Throws for any other text.
std::pair<const SinkType*, Destination> parse_sink_address(std::string_view address);
std::unique_ptr<Sink> make_sink(std::string_view address, const Notify& notify);

}  // namespace followspot
