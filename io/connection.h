#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/time.h"

namespace followspot {

/// What the operator is shown of one link to the outside.
struct Connection {
    std::string name;
    std::string last_message;  ///< In words.
    std::optional<TimePoint> last_time;
    std::uint64_t messages = 0;
    std::uint64_t dropped = 0;  ///< Malformed, late or past a limit.
    std::string fault;          ///< Empty while all is well.
    std::string control;        ///< The MIDI note or controller that moved last, as a patch names it.

    void note(std::string message, TimePoint now) {
        last_message = std::move(message);
        last_time = now;
        ++messages;
    }
};

using Connections = std::vector<Connection>;

}  // namespace followspot
