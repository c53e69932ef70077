#pragma once

// OSC 1.0 packets, with no sockets.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/time.h"

namespace followspot {

/// What fits an Ethernet frame after the headers of IPv6 and UDP.
inline constexpr std::size_t largest_sent_packet = 1452;
inline constexpr int deepest_bundle = 8;

/// A double travels as a 32-bit float. The first stands for what we cannot use: a blob, a type that OSC does not
/// define, or values with no type tags. A colour arrives as four numbers from 0 to 1, and an array as its items.
using OscArgument = std::variant<std::monostate, bool, std::int32_t, double, std::string>;

struct OscMessage {
    std::string address;
    std::vector<OscArgument> arguments;
    Duration wait{};  ///< From now until its bundle's time tag; zero if that has passed.

    /// Nothing unless the argument is there and is a finite number.
    std::optional<double> number(std::size_t index) const;
    /// Empty unless the argument is there and is text.
    std::string_view word(std::size_t index) const;
};

/// The messages of a packet, those in its bundles included, in order. Nothing if any part is malformed.
std::optional<std::vector<OscMessage>> parse_osc(std::string_view packet);

std::string osc_bytes(const OscMessage& message);

/// Of messages or bundles as bytes. The time tag of one means at once.
std::string osc_bundle(std::span<const std::string> elements, std::uint64_t time_tag = 1);

/// As few bundles within `largest_sent_packet` as will hold `items`. Each starts with `head` and ends with `tail`.
std::vector<std::string> osc_bundles(const std::vector<OscMessage>& head, const std::vector<OscMessage>& items,
                                     const std::vector<OscMessage>& tail);

}  // namespace followspot
