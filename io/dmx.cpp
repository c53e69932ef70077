#include "io/dmx.h"

#include <algorithm>

#include "core/error.h"
#include "io/names.h"

namespace followspot {
namespace {

using namespace std::string_view_literals;
using Kind = DmxPacket::Kind;

constexpr std::string_view artnet_id = "Art-Net\0"sv;
constexpr std::string_view sacn_preamble = "\0\x10\0\0ASC-E1.17\0\0\0"sv;

/// E1.31 sets its own. An Art-Net desk may repeat unchanged levels as seldom as every four seconds.
constexpr Duration sacn_patience = 2500ms, artnet_patience = 5s;

unsigned big_endian(std::string_view bytes, std::size_t offset, std::size_t size = 1) {
    unsigned number = 0;
    for (const char byte : bytes.substr(offset, size)) number = number << 8U | static_cast<std::uint8_t>(byte);
    return number;
}

unsigned little_endian(std::string_view bytes, std::size_t offset) {
    return big_endian(bytes, offset) | big_endian(bytes, offset + 1) << 8U;
}

}  // namespace

std::optional<DmxPacket> parse_artnet(std::string_view bytes) {
    constexpr std::size_t opcode_at = 8, sequence_at = 12, physical_at = 13, universe_at = 14, length_at = 16;
    constexpr std::size_t levels_at = 18;
    constexpr unsigned op_poll = 0x2000, op_dmx = 0x5000, universe_bits = 0x7FFF;
    if (bytes.size() < sequence_at || !bytes.starts_with(artnet_id)) return std::nullopt;
    const unsigned opcode = little_endian(bytes, opcode_at);
    if (opcode != op_dmx) return DmxPacket{opcode == op_poll ? Kind::poll : Kind::other};
    if (bytes.size() < levels_at) return std::nullopt;
    const std::size_t length = big_endian(bytes, length_at, 2);
    if (length == 0 || length > dmx_channels || length > bytes.size() - levels_at) return std::nullopt;
    const unsigned sequence = big_endian(bytes, sequence_at);
    return DmxPacket{.kind = Kind::levels,
                     .universe = static_cast<int>(little_endian(bytes, universe_at) & universe_bits),
                     .source = std::string(bytes.substr(physical_at, 1)),
                     .sequence = sequence == 0 ? std::nullopt : std::optional(static_cast<std::uint8_t>(sequence)),
                     .levels = bytes.substr(levels_at, length)};
}

std::optional<DmxPacket> parse_sacn(std::string_view bytes) {
    constexpr std::size_t root_vector_at = 18, cid_at = 22, cid_size = 16, framing_vector_at = 40, name_at = 44;
    constexpr std::size_t priority_at = 108, sequence_at = 111, options_at = 112, universe_at = 113;
    constexpr std::size_t properties_at = 117, count_at = 123, start_code_at = 125;
    constexpr unsigned root_data = 4, root_extended = 8, framing_data = 2, highest_priority = 200;
    constexpr unsigned preview = 0x80, terminated = 0x40;
    // Set Property, the type of its addresses, the first address, and the step between them.
    constexpr std::string_view properties = "\x02\xA1\0\0\0\x01"sv;
    if (bytes.size() < name_at || !bytes.starts_with(sacn_preamble)) return std::nullopt;
    const unsigned root = big_endian(bytes, root_vector_at, 4);
    if (root == root_extended) return DmxPacket();
    if (root != root_data || bytes.size() <= start_code_at || big_endian(bytes, framing_vector_at, 4) != framing_data ||
        !bytes.substr(properties_at).starts_with(properties))
        return std::nullopt;
    const std::size_t count = big_endian(bytes, count_at, 2);
    const unsigned priority = big_endian(bytes, priority_at), options = big_endian(bytes, options_at);
    if (count == 0 || count > dmx_channels + 1 || count > bytes.size() - start_code_at || priority > highest_priority)
        return std::nullopt;
    // Other start codes carry such things as priorities for each channel, which are not levels.
    const bool has_levels = (options & preview) == 0 && bytes[start_code_at] == 0;
    return DmxPacket{(options & (terminated | preview)) == terminated ? Kind::goodbye
                     : has_levels                                     ? Kind::levels
                                                                      : Kind::other,
                     static_cast<int>(big_endian(bytes, universe_at, 2)),
                     std::string(bytes.substr(cid_at, cid_size)),
                     short_name(bytes.substr(name_at, priority_at - name_at)),
                     static_cast<int>(priority),
                     static_cast<std::uint8_t>(bytes[sequence_at]),
                     bytes.substr(start_code_at + 1, count - 1)};
}

std::string artnet_poll_reply(const std::array<std::uint8_t, 4>& address, int universe, bool has_signal) {
    std::string reply(239, '\0');
    const auto put = [&](std::size_t offset, std::string_view bytes) { reply.replace(offset, bytes.size(), bytes); };
    const std::string own(address.begin(), address.end());
    put(0, artnet_id);
    put(8, "\x00\x21"sv);  // OpPollReply.
    put(10, own);
    put(14, "\x36\x19"sv);  // Port 6454, always.
    reply[18] = static_cast<char>(universe >> 8);
    reply[19] = static_cast<char>(universe >> 4 & 0xF);
    put(20, "\x00\xFF"sv);  // No registered maker.
    put(26, "Followspot");
    put(44, "Followspot");
    put(108, "#0001 [0000] Running");
    reply[173] = 1;       // One port,
    reply[174] = '\x80';  // which takes DMX from the network.
    reply[182] = has_signal ? '\x80' : '\0';
    reply[190] = static_cast<char>(universe & 0xF);
    reply[200] = 2;  // A media server.
    put(207, own);
    reply[211] = 1;
    reply[212] = 8;  // Universes have 15 bits.
    return reply;
}

std::string sacn_group(int universe) {
    return text("239.255.", universe >> 8, ".", universe & 0xFF);
}

void DmxMerger::expire(TimePoint now) {
    const Duration patience = protocol_ == DmxProtocol::sacn ? sacn_patience : artnet_patience;
    std::erase_if(sources_, [&](const auto& entry) { return now - entry.second.heard > patience; });
}

DmxMerger::Verdict DmxMerger::receive(const DmxPacket& packet, TimePoint now) {
    // A sender that is further behind than this has started again.
    constexpr int overtaken = 20;
    expire(now);
    if (const auto known = sources_.find(packet.source); known == sources_.end()) {
        if (packet.kind == Kind::levels && sources_.size() == most_sources) return Verdict::too_many_sources;
    } else if (packet.sequence && known->second.sequence) {
        const auto behind = static_cast<std::uint8_t>(*known->second.sequence - *packet.sequence);
        // Some Art-Net senders never count.
        if (behind < overtaken && (behind > 0 || protocol_ == DmxProtocol::sacn)) return Verdict::out_of_order;
    }
    if (packet.kind == Kind::goodbye) {
        sources_.erase(packet.source);
    } else {
        Source& source = sources_[packet.source] = {{}, packet.priority, packet.sequence, now};
        std::ranges::copy(packet.levels, source.levels.begin());
    }
    return Verdict::taken;
}

std::optional<DmxLevels> DmxMerger::levels(TimePoint now) {
    expire(now);
    std::optional<DmxLevels> merged;
    int priority = -1;
    for (const auto& [key, source] : sources_) {
        if (source.priority > priority) merged = source.levels;
        if (source.priority == priority)
            std::ranges::transform(*merged, source.levels, merged->begin(), std::ranges::max);
        priority = std::max(priority, source.priority);
    }
    return merged;
}

}  // namespace followspot
