#pragma once

// Which controls do anything with the other settings as they are. The rest are hidden. Names that are not known here,
// such as an effect's own parameters, are always shown.

#include "show/show.h"

namespace followspot {

bool applies(const Settings& settings, std::string_view path);
bool applies(const Layer& layer, std::string_view key);

}  // namespace followspot
