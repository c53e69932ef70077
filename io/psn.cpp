#include "io/psn.h"

#include <bit>
#include <cstring>
#include <functional>

#include "core/error.h"
#include "io/names.h"
#include "io/osc.h"

namespace followspot {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they lie in memory");

constexpr std::uint16_t data_packet = 0x6755, info_packet = 0x6756;
constexpr std::uint16_t header_chunk = 0, data_list = 1, system_name = 1, info_list = 2;
constexpr std::uint16_t name_chunk = 0, position_chunk = 0, speed_chunk = 1, orientation_chunk = 2, status_chunk = 3;
constexpr std::uint16_t has_chunks = 0x8000;
constexpr std::size_t chunk_head = 4, header_size = 12, vector_size = 12, largest_packet = 1500;
constexpr std::uint8_t version = 2;

template <typename... Numbers>
std::string bytes_of(Numbers... numbers) {
    std::string bytes;
    (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
    return bytes;
}

template <typename Number>
Number number_at(std::string_view bytes, std::size_t offset) {
    Number number{};
    std::memcpy(&number, bytes.data() + offset, sizeof number);
    return number;
}

std::string chunk(std::uint16_t id, const std::string& content, std::uint16_t flags = 0) {
    return bytes_of(id, static_cast<std::uint16_t>(content.size() | flags)) + content;
}

std::string chunk(std::uint16_t id, Vec3 vector) {
    return chunk(id,
                 bytes_of(static_cast<float>(vector.x), static_cast<float>(vector.y), static_cast<float>(vector.z)));
}

/// `lists` are the contents of the packets' tracker lists.
void add_to(std::vector<std::string>& lists, const std::string& tracker) {
    constexpr std::size_t around_list = 40;
    if (lists.empty() || lists.back().size() + tracker.size() + around_list > largest_sent_packet) lists.emplace_back();
    lists.back() += tracker;
}

std::string header_of(const PsnHeader& header, std::size_t packets) {
    return chunk(header_chunk,
                 bytes_of(header.time_us, version, std::uint8_t{0}, header.frame, static_cast<std::uint8_t>(packets)));
}

/// False if a chunk runs past the end, or if `take` refuses one.
bool each_chunk(std::string_view bytes, const std::function<bool(std::uint16_t id, std::string_view content)>& take) {
    while (!bytes.empty()) {
        if (bytes.size() < chunk_head) return false;
        const std::size_t size = number_at<std::uint16_t>(bytes, 2) & ~has_chunks;
        if (size > bytes.size() - chunk_head) return false;
        if (!take(number_at<std::uint16_t>(bytes, 0), bytes.substr(chunk_head, size))) return false;
        bytes.remove_prefix(chunk_head + size);
    }
    return true;
}

bool read_field(std::uint16_t id, std::string_view content, PsnTracker& tracker) {
    if (id == status_chunk) {
        if (content.size() < sizeof(float)) return false;
        tracker.validity = number_at<float>(content, 0);
        return std::isfinite(*tracker.validity);
    }
    if (id > orientation_chunk) return true;
    if (content.size() < vector_size) return false;
    const Vec3 vector{number_at<float>(content, 0), number_at<float>(content, 4), number_at<float>(content, 8)};
    if (id == position_chunk) tracker.position = vector;
    if (id == speed_chunk) tracker.speed = vector;
    if (id == orientation_chunk) tracker.orientation = vector;
    return std::isfinite(vector.length());
}

}  // namespace

std::vector<std::string> psn_data_packets(const PsnHeader& header, std::span<const PsnTracker> trackers) {
    std::vector<std::string> packets;
    for (const PsnTracker& tracker : trackers) {
        if (!tracker.position) continue;
        const std::string fields = chunk(position_chunk, *tracker.position) + chunk(speed_chunk, tracker.speed) +
                                   chunk(orientation_chunk, tracker.orientation) +
                                   chunk(status_chunk, bytes_of(static_cast<float>(tracker.validity.value_or(1))));
        add_to(packets, chunk(tracker.id, fields, has_chunks));
    }
    for (std::string& list : packets)
        list = chunk(data_packet, header_of(header, packets.size()) + chunk(data_list, list, has_chunks), has_chunks);
    return packets;
}

std::vector<std::string> psn_info_packets(const PsnHeader& header, std::span<const PsnTracker> trackers) {
    std::vector<std::string> packets(1);
    for (const PsnTracker& tracker : trackers)
        add_to(packets, chunk(tracker.id, chunk(name_chunk, short_name(tracker.name)), has_chunks));
    const std::string name = chunk(system_name, "Followspot");
    for (std::string& packet : packets) {
        const std::string list = chunk(info_list, packet, has_chunks);
        // Some readers miss a last chunk that is empty.
        packet =
            chunk(info_packet,
                  text(header_of(header, packets.size()), packet.empty() ? list : name, packet.empty() ? name : list),
                  has_chunks);
    }
    return packets;
}

std::optional<PsnPacket> parse_psn(std::string_view bytes) {
    if (bytes.size() < chunk_head || bytes.size() > largest_packet) return std::nullopt;
    const auto kind = number_at<std::uint16_t>(bytes, 0);
    const std::size_t size = number_at<std::uint16_t>(bytes, 2) & ~has_chunks;
    if ((kind != data_packet && kind != info_packet) || size > bytes.size() - chunk_head) return std::nullopt;
    PsnPacket packet{kind == info_packet};
    const auto read_tracker = [&](std::uint16_t id, std::string_view fields) {
        PsnTracker& tracker = packet.trackers.emplace_back(PsnTracker{id});
        return each_chunk(fields, [&](std::uint16_t field, std::string_view content) {
            if (packet.is_info && field == name_chunk) tracker.name = short_name(content);
            return packet.is_info || read_field(field, content, tracker);
        });
    };
    bool has_header = false;
    const bool whole = each_chunk(bytes.substr(chunk_head, size), [&](std::uint16_t id, std::string_view content) {
        if (id == (packet.is_info ? info_list : data_list)) return each_chunk(content, read_tracker);
        if (id != header_chunk) return true;
        has_header = content.size() >= header_size && number_at<std::uint8_t>(content, 8) == version;
        if (has_header) packet.header = {number_at<std::uint64_t>(content, 0), number_at<std::uint8_t>(content, 10)};
        return has_header;
    });
    return whole && has_header ? std::optional(std::move(packet)) : std::nullopt;
}

}  // namespace followspot
