#include "show/depth_options.h"

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

std::map<std::string, double> metres_by_class(const char* setting, const std::string& list, double lowest) {
    constexpr double highest = 100;
    std::map<std::string, double> metres;
    for (const std::string& item : items_of(list)) {
        const std::vector<std::string_view> sides = split(item, '=');
        const std::optional<double> value = sides.size() == 2 ? parse_number(sides[1]) : std::nullopt;
        if (!value || sides[0].empty() || *value < lowest || *value > highest)
            fail(setting, ": ", excerpt(item), " is not CLASS=METRES, with metres from ", lowest, " to ", highest);
        metres[lower_case(sides[0])] = *value;
    }
    return metres;
}

}  // namespace

DepthOptions depth_options(const Settings& settings) {
    DepthOptions options{.heights_m = metres_by_class("depth.heights", settings.heights, 0),
                         .sizes_m = metres_by_class("depth.sizes", settings.sizes, 0.001),
                         .upright_m = settings.upright_m};
    if (settings.depth == "feet") options.mode = DepthOptions::Mode::feet;
    if (settings.depth == "upright") options.mode = DepthOptions::Mode::upright;
    if (settings.height_m >= 0) options.height_m = settings.height_m;
    return options;
}

}  // namespace followspot
