#pragma once

#include "render/object_table.h"

namespace followspot {

/// Draws the shapes that a layer of the shape `mask` would light, each in a number of its own. Not for a running show.
/// It belongs to the context that was current when it was made.
class MaskMap {
public:
    explicit MaskMap(Size size);

    /// A mono picture in which N marks the track with the Nth of these identities, up to 255. Where they overlap, the
    /// one whose feet are lower in the picture is in front, but one that is only held is behind all that are seen.
    /// Call it for every new world, as the table remembers masks.
    Frame draw(const RenderInput& lit, TimePoint photon, std::span<const std::uint32_t> ids);

private:
    RenderTarget target_;
    ObjectTable table_;
    GlObject program_, vertex_array_;
    std::optional<TimePoint> last_photon_;
};

}  // namespace followspot
