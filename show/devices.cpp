#include "show/devices.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "gpu/displays.h"
#include "world/venue.h"

namespace followspot {
namespace {

bool is_of_camera(std::string_view name) {
    return name.starts_with("camera.");
}

/// By device, and for each in the order of the declarations.
std::span<const PlacedSetting> placed_settings() {
    static const std::vector<PlacedSetting> all = [] {
        std::vector<PlacedSetting> placed;
        for (const SettingDeclaration& setting : setting_declarations()) placed.push_back({setting, setting.name});
        for (std::size_t device = 1; device < std::max(max_cameras, max_outputs); ++device) {
            for (const SettingDeclaration& setting : setting_declarations()) {
                if (setting.of_device)
                    placed.push_back({setting.of_device(device), device_path(setting.name, device), device});
            }
        }
        return placed;
    }();
    return all;
}

}  // namespace

bool PlacedSetting::is_in(const Settings& settings) const {
    return device == 0 || device < (is_of_camera(name) ? settings.cameras.size() : settings.outputs.size());
}

std::vector<const PlacedSetting*> settings_in(const Settings& settings) {
    std::vector<const PlacedSetting*> present;
    for (const PlacedSetting& setting : placed_settings()) {
        if (setting.device >= std::max(settings.cameras.size(), settings.outputs.size())) break;
        if (setting.is_in(settings)) present.push_back(&setting);
    }
    return present;
}

const PlacedSetting* find_device_setting(std::string_view path) {
    constexpr std::size_t dot = std::string_view("outputs").size();
    if (path.find('.') != dot) return nullptr;
    std::string lower = lower_case(path);
    if (!lower.starts_with("outputs.") && !lower.starts_with("cameras.")) return nullptr;
    if (const std::string_view first = "s.1"; lower.substr(dot - 1).starts_with(text(first, '.')))
        lower.erase(dot - 1, first.size());
    const std::span<const PlacedSetting> all = placed_settings();
    const auto found = std::ranges::find(all, lower, &PlacedSetting::path);
    return found == all.end() ? nullptr : &*found;
}

std::string device_path(std::string_view name, std::size_t index) {
    const std::size_t dot = name.find('.');
    return index == 0 ? std::string(name) : text(name.substr(0, dot), "s.", index + 1, name.substr(dot));
}

std::vector<std::string> further_displays(const Settings& settings) {
    std::vector<std::string> displays;
    for (const OutputSettings& output : std::span(settings.outputs).subspan(1)) displays.push_back(output.display);
    return displays;
}

Box parse_area(std::string_view area) {
    constexpr double least_side = 0.05;
    const std::vector<Polygon> polygons = polygons_of(area);
    if (polygons.empty()) return {0, 0, 1, 1};
    if (polygons.size() > 1 || std::ranges::count(area, ',') != 3)
        fail(excerpt(area), " is not one rectangle: give LEFT,TOP,RIGHT,BOTTOM, each from 0 to 1");
    const Vec2 low = polygons[0][0], high = polygons[0][2];
    if (std::min(high.x - low.x, high.y - low.y) < least_side)
        fail(excerpt(area), " is too small: each side must be at least ", least_side);
    return box_around((low + high) * 0.5, high - low);
}

Box area_of(const OutputSettings& output) {
    return parse_area(output.calibration.empty() ? output.area : "");
}

std::vector<std::string> device_problems(const Settings& settings) {
    std::vector<std::string> problems;
    for (std::size_t index = 0; index < settings.outputs.size(); ++index) {
        const OutputSettings& output = settings.outputs[index];
        const std::string display = lower_case(trimmed(output.display));
        const bool is_named = !display.empty() && display != window_display && display != no_display;
        for (std::size_t other = 0; is_named && other < index; ++other) {
            if (lower_case(trimmed(settings.outputs[other].display)) == display)
                problems.push_back(text(device_path("output.display", index), ": outputs ", other + 1, " and ",
                                        index + 1, " are both on the display ", output.display, "; give each its own"));
        }
    }
    return problems;
}

}  // namespace followspot
