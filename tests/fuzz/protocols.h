#pragma once

#include <string_view>

namespace followspot::test {

/// The first byte chooses one of the parsers in `io/`. The rest are packets for it, with `packet_end` between them,
/// which go on as far as they would in a show. A refusal is fine; anything else that goes wrong is a fault.
void try_receiving(std::string_view bytes);

inline constexpr std::string_view packet_end = "\n--\n";

}  // namespace followspot::test
