#pragma once

// What the kiosk's supervisor and its engine tell each other, as packets on the engine's standard input.

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>

#include "core/time.h"
#include "show/settings.h"

namespace followspot {

/// Set in the engine's environment, which otherwise has the supervisor's command line.
inline constexpr const char* engine_variable = "FOLLOWSPOT_KIOSK_ENGINE";

/// The engine's descriptor of a file in memory that the supervisor holds, and so hands from each engine to the next.
inline constexpr int engine_memory = 3;

/// The settings that outlast a restart of the engine.
struct KioskLiveState {
    bool blackout = false;
    bool overlay = false;
    double dimmer = 1;

    static KioskLiveState of(const Settings& settings) {
        return {settings.blackout, settings.kiosk_overlay, settings.dimmer};
    }

    void set_in(Settings& settings) const {
        settings.blackout = blackout;
        settings.kiosk_overlay = overlay;
        settings.dimmer = dimmer;
    }
};

/// To the engine: before it starts, and after each key. The end of the stream asks it to stop.
struct EngineCommand {
    std::uint32_t serial = 0;
    KioskLiveState switches;
    std::array<char, 128> connector{};
    unsigned long window = 0;
    double seconds = 0;    ///< What is left of the run; zero for no end.
    int false_starts = 0;  ///< Engines in a row that have died before their first frame.
};

/// From the engine, a few times a second. The figures are since the pulse before.
struct Heartbeat {
    std::uint32_t serial = 0;  ///< Of the last orders that `switches` has taken in.
    KioskLiveState switches;
    std::uint64_t frames = 0, missed = 0;
    double output_ms = 0, slowest_frame_ms = 0;
    Duration inference_silence{};
    Duration patience{};  ///< The setting kiosk.watchdog_s.
    bool gpu_failed = false;
    bool finished = false;             ///< The run has had its length.
    std::array<char, 1024> failure{};  ///< Why it is about to end, if it knows.
};

template <std::size_t Length>
void put_text(std::array<char, Length>& field, std::string_view words) {
    field = {};
    words.copy(field.data(), Length - 1);
}

/// Never blocks. A packet that finds no room is dropped.
template <typename Packet>
void send_packet(int socket, const Packet& packet) {
    send(socket, &packet, sizeof packet, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/// Never blocks.
template <typename Packet>
std::optional<Packet> receive_packet(int socket) {
    Packet packet;
    const bool whole = recv(socket, &packet, sizeof packet, MSG_DONTWAIT) == sizeof packet;
    return whole ? std::optional(packet) : std::nullopt;
}

inline bool has_hung_up(int socket) {
    char next = 0;
    return recv(socket, &next, 1, MSG_DONTWAIT | MSG_PEEK) == 0;
}

}  // namespace followspot
