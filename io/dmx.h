#pragma once

// DMX as Art-Net 4 and sACN (ANSI E1.31) carry it, with no sockets.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/time.h"

namespace followspot {

inline constexpr int dmx_channels = 512;
using DmxLevels = std::array<std::uint8_t, dmx_channels>;

enum class DmxProtocol { artnet, sacn };

struct DmxPacket {
    enum class Kind {
        levels,
        goodbye,  ///< Its source has stopped sending.
        poll,     ///< An Art-Net desk asks who is there.
        other     ///< Sound, but of no use to us.
    };

    Kind kind = Kind::other;
    int universe = 0;
    std::string source;  ///< Tells senders apart. For Art-Net it needs the sender's address in front.
    std::string name;    ///< What the sender calls itself.
    int priority = 100;
    std::optional<std::uint8_t> sequence;
    std::string_view levels;  ///< From channel 1; at most `dmx_channels`. They point into the packet.
};

/// Nothing if it is malformed.
std::optional<DmxPacket> parse_artnet(std::string_view bytes);
std::optional<DmxPacket> parse_sacn(std::string_view bytes);

/// Tells a desk that the node at this IPv4 address takes this universe.
std::string artnet_poll_reply(const std::array<std::uint8_t, 4>& address, int universe, bool has_signal);

/// The multicast group of a universe.
std::string sacn_group(int universe);

/// The senders of one universe. Those with the highest priority count, and among them each channel's highest level.
/// Reads no clock.
class DmxMerger {
public:
    static constexpr std::size_t most_sources = 8;

    enum class Verdict { taken, out_of_order, too_many_sources };

    explicit DmxMerger(DmxProtocol protocol) : protocol_(protocol) {}

    /// For levels and goodbyes.
    Verdict receive(const DmxPacket& packet, TimePoint now);

    /// Forgets senders that have fallen silent. Nothing if none is left.
    std::optional<DmxLevels> levels(TimePoint now);

private:
    struct Source {
        DmxLevels levels{};
        int priority = 0;
        std::optional<std::uint8_t> sequence;
        TimePoint heard;
    };

    void expire(TimePoint now);

    DmxProtocol protocol_;
    std::map<std::string, Source> sources_;
};

}  // namespace followspot
