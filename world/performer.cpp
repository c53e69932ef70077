#include "world/performer.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cwctype>

namespace followspot {
namespace {

/// Takes one character from the front of UTF-8 text. A stray byte counts as a character.
std::wint_t take_character(std::string_view& text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const int length = std::countl_one(lead);
    std::wint_t character = length < 2 ? lead : lead & (0x7FU >> length);
    text.remove_prefix(1);
    for (int i = 1; i < length && !text.empty() && (text.front() & 0xC0) == 0x80; ++i, text.remove_prefix(1))
        character = character << 6 | (text.front() & 0x3F);
    return character;
}

std::wint_t folded(std::wint_t character) {
    // Not the user's locale: a show must mean the same on every machine.
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    // By way of the capital, since some have two small forms, as sigma does.
    return unicode != nullptr ? towlower_l(towupper_l(character, unicode), unicode) : std::towlower(character);
}

}  // namespace

std::uint64_t performer_key(std::string_view name) {
    constexpr std::uint64_t fnv_basis = 0xCBF29CE484222325, fnv_prime = 0x100000001B3;
    std::uint64_t key = fnv_basis;
    while (!name.empty()) key = (key ^ folded(take_character(name))) * fnv_prime;
    return std::max<std::uint64_t>(key, 1);
}

int find_performer(std::span<const Performer> cast, std::string_view name) {
    const auto found =
        std::ranges::find(cast, performer_key(name), [](const Performer& one) { return performer_key(one.name); });
    return found == cast.end() ? -1 : static_cast<int>(found - cast.begin());
}

}  // namespace followspot
