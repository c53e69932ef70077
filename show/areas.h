#pragma once

// Areas with names, as in "Front row: 0,0.8,1,1". The name is for the operator, and changes nothing that is drawn.

#include <optional>

#include "show/show.h"

namespace followspot {

struct NamedArea {
    std::string name;  ///< May be empty.
    Polygon corners;

    bool operator==(const NamedArea&) const = default;
};

/// Throws as `polygons_of` does.
std::vector<NamedArea> named_areas_of(std::string_view areas);

/// Throws for a name that could not be read back, and for too many areas or corners.
std::string named_areas_text(std::span<const NamedArea> areas);

/// Zones lie in the picture, keep-outs in one output, and the others in one camera's image. Below, `device` says which
/// output or camera.
enum class AreaKind { zone, keep_out, ignore, crop };
inline constexpr std::array area_kinds{AreaKind::zone, AreaKind::keep_out, AreaKind::ignore, AreaKind::crop};

/// Each once, however many layers have it as their zone.
std::vector<NamedArea> areas_in(const Show& show, AreaKind kind, std::size_t device = 0);

/// Changes or removes it wherever it is used, so a zone that several cues share stays one zone.
void replace_area(Show& show, AreaKind kind, const NamedArea& old, const std::optional<NamedArea>& changed,
                  std::size_t device = 0);

/// Adds it under a name such as "Zone 2". A zone goes to `layer`, and a crop replaces the old one.
void add_area(Show& show, AreaKind kind, const Polygon& corners, Layer* layer, std::size_t device = 0);

}  // namespace followspot
