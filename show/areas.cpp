#include "show/areas.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

template <typename AnyShow>
auto texts_of(AnyShow& show, AreaKind kind, std::size_t device) {
    std::vector<decltype(&show.settings.look)> texts;
    if (kind == AreaKind::keep_out) texts.push_back(&show.settings.outputs.at(device).keep_out);
    if (kind == AreaKind::ignore) texts.push_back(&show.settings.cameras.at(device).ignore);
    if (kind == AreaKind::crop) texts.push_back(&show.settings.cameras.at(device).crop);
    if (kind != AreaKind::zone) return texts;
    for (auto& look : show.looks) {
        for (auto& layer : look.layers) {
            if (!layer.zone.empty()) texts.push_back(&layer.zone);
        }
    }
    return texts;
}

}  // namespace

std::vector<NamedArea> named_areas_of(std::string_view areas) {
    const std::vector<std::string> items = items_of(areas, ';');
    std::vector<NamedArea> named;
    for (Polygon& corners : polygons_of(areas)) {
        const std::string& item = items[named.size()];
        const std::size_t colon = item.find(':');
        named.push_back(
            {std::string(trimmed(item.substr(0, colon == std::string::npos ? 0 : colon))), std::move(corners)});
    }
    return named;
}

std::string named_areas_text(std::span<const NamedArea> areas) {
    constexpr std::size_t longest_name = 64;
    std::string all;
    for (const NamedArea& area : areas) {
        if (area.name.size() > longest_name || area.name.find_first_of(":;\"\n") != std::string::npos)
            fail("an area's name has at most ", longest_name, " bytes, and no colon, semicolon or double quote");
        all += text(all.empty() ? "" : "; ", area.name, area.name.empty() ? "" : ": ",
                    areas_text(std::span(&area.corners, 1)));
    }
    polygons_of(all);
    return all;
}

std::vector<NamedArea> areas_in(const Show& show, AreaKind kind, std::size_t device) {
    std::set<std::string_view> read;
    std::vector<NamedArea> all;
    for (const std::string* areas : texts_of(show, kind, device)) {
        if (!read.insert(*areas).second) continue;
        for (NamedArea& area : named_areas_of(*areas)) {
            if (std::ranges::find(all, area) == all.end()) all.push_back(std::move(area));
        }
    }
    return all;
}

void replace_area(Show& show, AreaKind kind, const NamedArea& old, const std::optional<NamedArea>& changed,
                  std::size_t device) {
    for (std::string* written : texts_of(show, kind, device)) {
        std::vector<NamedArea> areas = named_areas_of(*written);
        if (std::ranges::find(areas, old) == areas.end()) continue;
        if (changed) {
            std::ranges::replace(areas, old, *changed);
        } else {
            std::erase(areas, old);
        }
        *written = named_areas_text(areas);
    }
}

void add_area(Show& show, AreaKind kind, const Polygon& corners, Layer* layer, std::size_t device) {
    if (kind == AreaKind::zone && layer == nullptr) fail("a zone belongs to a layer, so add one first");
    std::string& written = kind == AreaKind::zone ? layer->zone : *texts_of(show, kind, device).front();
    const char* stem = kind == AreaKind::zone ? "Zone " : kind == AreaKind::keep_out ? "Keep-out " : "Ignored ";
    const std::vector<NamedArea> others = areas_in(show, kind, device);
    int number = 1;
    while (std::ranges::count(others, text(stem, number), &NamedArea::name) > 0) ++number;
    std::vector<NamedArea> areas = named_areas_of(kind == AreaKind::crop ? "" : written);
    areas.push_back({kind == AreaKind::crop ? "" : text(stem, number), corners});
    written = named_areas_text(areas);
}

}  // namespace followspot
