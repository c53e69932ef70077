#pragma once

#include "core/error.h"
#include "io/connection.h"
#include "io/udp.h"
#include "world/world_state.h"

namespace followspot {

struct Settings;

/// Passes the world on to something outside the program. Its destructor may wait for the network.
class Sink {
public:
    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    /// On the tracking thread, after each observation, so it must not wait.
    virtual void offer(SharedWorld world) = 0;

    /// Any thread.
    virtual Connections connections() const { return {}; }
};

/// SCHEME://HOST:PORT?OPTION=VALUE&OPTION=VALUE, taken apart.
struct SinkAddress {
    Destination destination;
    Duration ahead{};        ///< Positions are those expected this long after they are sent.
    double rate_hz = 60;     ///< Of a sink that keeps its own time.
    std::string via;         ///< The address of the network card that multicast leaves by; empty for the usual one.
    bool z_upstage = false;  ///< For a PosiStageNet receiver whose depth runs the other way.
    double reach_m = 5;      ///< The distance that ADM-OSC calls one.
    bool with_joints = true;
};

/// Each kind's file defines one, and `io/sink_table.cpp` lists it.
struct SinkType {
    std::string_view scheme;  ///< Users write SCHEME://HOST:PORT.
    std::unique_ptr<Sink> (*make)(const SinkAddress& address, const Settings& settings, const Notify& notify) = nullptr;
    std::string_view options;  ///< Those that its address may have, separated by commas.
};

/// Looks no name up. Throws for text that is no such address.
std::pair<const SinkType*, SinkAddress> parse_sink_address(std::string_view address);
std::unique_ptr<Sink> make_sink(std::string_view address, const Settings& settings, const Notify& notify);

}  // namespace followspot
