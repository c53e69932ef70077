#pragma once

#include <array>

#include "world/geometry.h"

namespace followspot {

/// A made-up dancer at one moment, seen from the front, in heights of their box from its top left corner.
class Figure {
public:
    static constexpr double box_aspect = 0.9;
    static constexpr std::size_t part_count = 22;

    /// The dance repeats as `phase` runs from 0 to 1.
    explicit Figure(double phase);

    /// In COCO's order.
    std::array<Vec2, 17> joints{};

    /// From the outline, and negative inside it.
    double distance_at(Vec2 point) const;

    /// How far the part of the body that is nearest to `point` has moved in a later figure.
    Vec2 movement_at(Vec2 point, const Figure& later) const;

private:
    /// A cone with round ends.
    struct Part {
        Vec2 from, to;
        double from_radius = 0, to_radius = 0;

        double share_at(Vec2 point) const;
        double distance_at(Vec2 point) const;
    };

    std::array<Part, part_count> parts_{};
};

}  // namespace followspot
