#pragma once

#include <optional>

#include "core/time.h"
#include "world/pinhole_model.h"

namespace followspot {

/// An object as the layers choose it, in the output from (0, 0) to (1, 1).
struct ScreenObject {
    std::uint64_t serial = 0;  ///< Tells it from those that had its place before. Zero for a free place.
    std::uint32_t id = 0;
    int class_id = 0;
    bool tracked = false;  ///< Otherwise it has gone, and only what it left behind is drawn.
    float opacity = 0;
    Vec2 position, velocity, size;
    double height_share = 0;  ///< Its longer side, in output heights.
    Duration age{}, absence{};
    std::uint64_t performer = 0;     ///< Its `performer_key`; zero if it has no name.
    std::optional<Surface> surface;  ///< If it is not on the venue's first.
};

}  // namespace followspot
