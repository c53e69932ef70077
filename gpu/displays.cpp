#include "gpu/displays.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

constexpr std::size_t edid_length = 128, first_descriptor = 54, descriptor_length = 18;
constexpr std::uint8_t name_tag = 0xFC, serial_tag = 0xFF;

std::string descriptor_text(std::span<const std::uint8_t> edid, std::uint8_t tag) {
    for (std::size_t at = first_descriptor; at + descriptor_length < edid_length; at += descriptor_length) {
        if (edid[at] != 0 || edid[at + 1] != 0 || edid[at + 3] != tag) continue;
        const auto letters = edid.subspan(at + 5, descriptor_length - 5);
        const auto end = std::ranges::find_if(letters, [](std::uint8_t code) { return code < ' ' || code > '~'; });
        return std::string(trimmed(std::string(letters.begin(), end)));
    }
    return {};
}

/// Three letters of five bits each, and the product's number.
std::string maker_and_product(std::span<const std::uint8_t> edid) {
    const unsigned packed = edid[8] * 256U + edid[9];
    std::string maker;
    for (const unsigned shift : {10U, 5U, 0U}) maker += static_cast<char>('@' + (packed >> shift) % 32);
    return text(maker, " ", edid[11] * 256U + edid[10]);
}

bool is_built_in(const DisplayInfo& display) {
    const std::string connector = lower_case(display.connector);
    return display.panel || connector.starts_with("edp") || connector.starts_with("lvds") ||
           connector.starts_with("dsi");
}

std::string model_and_serial(const Edid& edid) {
    return edid.serial.empty() ? edid.name : edid.name + "#" + edid.serial;
}

bool answers_to(const DisplayInfo& display, std::string_view wanted) {
    const std::string whole = model_and_serial(display.edid), plug = "@" + display.connector;
    const std::array names{display.connector, display.edid.name, whole, display.edid.name + plug, whole + plug};
    return std::ranges::any_of(names, [&](const std::string& name) { return lower_case(name) == lower_case(wanted); });
}

}  // namespace

Edid parse_edid(std::span<const std::uint8_t> bytes) {
    constexpr std::array<std::uint8_t, 8> header{0, 255, 255, 255, 255, 255, 255, 0};
    if (bytes.size() < edid_length || !std::ranges::equal(bytes.first(header.size()), header)) return {};
    Edid edid{descriptor_text(bytes, name_tag), descriptor_text(bytes, serial_tag)};
    if (edid.name.empty()) edid.name = maker_and_product(bytes);
    std::uint32_t number = 0;
    for (const std::size_t at : {15, 14, 13, 12}) number = number * 256 + bytes[at];
    constexpr std::uint32_t placeholder = 0x01010101;
    if (edid.serial.empty() && number > 1 && number != placeholder) edid.serial = text(number);
    return edid;
}

std::string identity_of(const DisplayInfo& display, std::span<const DisplayInfo> all) {
    if (display.edid.name.empty()) return display.connector;
    const bool unique = !display.edid.serial.empty() && std::ranges::count(all, display.edid, &DisplayInfo::edid) < 2;
    return model_and_serial(display.edid) + (unique ? "" : "@" + display.connector);
}

bool is_ghost(const DisplayInfo& display) {
    const std::string connector = lower_case(display.connector);
    return display.edid.name.empty() && (connector.starts_with("none") || connector.starts_with("unknown"));
}

std::optional<DisplayInfo> pick_projector(std::span<const DisplayInfo> displays, std::string_view wanted) {
    wanted = trimmed(wanted);
    const auto is_real = [](const DisplayInfo& one) { return one.on && !is_ghost(one); };
    if (wanted.empty() && std::ranges::count_if(displays, is_real) < 2) return std::nullopt;
    const auto rank = [](const DisplayInfo& one) { return std::tuple(is_built_in(one), one.primary, one.connector); };
    std::optional<DisplayInfo> best;
    for (const DisplayInfo& display : displays) {
        const bool fits = wanted.empty() ? is_real(display) && !is_built_in(display) : answers_to(display, wanted);
        if (display.on && fits && (!best || rank(display) < rank(*best))) best = display;
    }
    return best;
}

std::vector<std::string> assign_displays(std::span<const DisplayInfo> displays, std::vector<std::string> wanted,
                                         bool take_all) {
    std::vector<DisplayInfo> left(displays.begin(), displays.end());
    std::vector<std::string> connectors(wanted.size());
    for (std::size_t output = 0; output < wanted.size(); ++output) {
        const std::string word = lower_case(wanted[output]);
        if (word == window_display || word == no_display) wanted[output] = word;
        const std::optional<DisplayInfo> named = word.empty() ? std::nullopt : pick_projector(displays, word);
        if (!named) continue;
        if (const auto other = std::ranges::find(connectors, named->connector); other != connectors.end())
            fail("outputs ", other - connectors.begin() + 1, " and ", output + 1, " are both on the display ",
                 named->connector, "; give each its own");
        connectors[output] = named->connector;
        std::erase(left, *named);
    }
    for (std::string& name : wanted) {
        if (!name.empty()) continue;
        std::optional<DisplayInfo> spare = pick_projector(left, "");
        const auto any = std::ranges::find_if(left, [](const DisplayInfo& one) { return one.on && !is_ghost(one); });
        if (!spare && take_all && any != left.end()) spare = *any;
        name = spare ? identity_of(*spare, displays) : window_display;
        if (spare) std::erase(left, *spare);
    }
    return wanted;
}

std::string describe(const DisplayInfo& display) {
    return text(display.connector, display.edid.name.empty() ? "" : ", ", display.edid.name, ", ", display.size.width,
                "x", display.size.height,
                display.refresh_hz > 0 ? text(" at ", fixed(display.refresh_hz, 0), " Hz") : "",
                display.on ? "" : ", switched off");
}

}  // namespace followspot
