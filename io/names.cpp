#include "io/names.h"

#include <glib.h>

#include <algorithm>

#include "core/text.h"

namespace followspot {

std::string short_name(std::string_view name) {
    constexpr std::size_t longest = 64;
    std::string result(name.substr(0, longest));
    const char* end = nullptr;
    g_utf8_validate(result.c_str(), -1, &end);
    result.resize(end - result.c_str());
    std::ranges::replace_if(result, [](unsigned char letter) { return letter < ' '; }, ' ');
    return std::string(trimmed(result));
}

}  // namespace followspot
