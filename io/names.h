#pragma once

#include <string>
#include <string_view>

namespace followspot {

/// A name as it may be sent or shown, whatever bytes it came as: one line of UTF-8, of at most 64 bytes.
std::string short_name(std::string_view name);

}  // namespace followspot
