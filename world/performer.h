#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace followspot {

inline constexpr std::size_t max_performers = 64;

/// One line of a show's cast list.
struct Performer {
    std::string name;
    std::array<double, 4> colour{1, 1, 1, 1};  ///< As a display shows it.

    bool operator==(const Performer&) const = default;
};

/// A hash that is the same for a name in any letter case, in any alphabet. Never zero. Layers choose performers by it,
/// since a look and the tracks may hear of a new cast list in different frames. It allocates only on its first call.
std::uint64_t performer_key(std::string_view name);

/// The place of that name in a cast list, in any letter case; -1 if it is not there.
int find_performer(std::span<const Performer> cast, std::string_view name);

}  // namespace followspot
