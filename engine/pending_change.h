#pragma once

#include <string>

namespace followspot {

/// A setting that is wanted, and is not running.
struct PendingChange {
    std::string setting;  ///< Its path, or those of several that were changed together.
    std::string cause;    ///< Empty while it is being opened or loaded for the first time.

    bool is_loading() const { return cause.empty(); }
    bool operator==(const PendingChange&) const = default;
};

}  // namespace followspot
