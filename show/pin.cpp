#include "show/pin.h"

#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "show/parameter.h"

namespace followspot {

Quad pinned_corners(std::string_view corners) {
    Quad quad{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
    const std::vector<std::string> items = items_of(corners);
    if (items.empty()) return quad;
    if (items.size() != 2 * quad.size()) fail("give eight numbers: X,Y for each of the four corners");
    const auto number = [&](std::size_t index) {
        // A corner may lie outside the picture, as that of a wall that the projector does not cover.
        constexpr double lowest = -farthest_pin, highest = 1 + farthest_pin;
        const double value = parse_number(items[index]).value_or(NAN);
        if (std::isnan(value) || value < lowest || value > highest)
            fail(excerpt(items[index]), " is not a number from ", lowest, " to ", highest);
        return value;
    };
    for (std::size_t i = 0; i < quad.size(); ++i) quad[i] = {number(2 * i), number(2 * i + 1)};
    int left_turns = 0, right_turns = 0;
    for (std::size_t i = 0; i < quad.size(); ++i) {
        constexpr double least_turn = 1e-7;
        const Vec2 in = quad[(i + 1) % 4] - quad[i], out = quad[(i + 2) % 4] - quad[(i + 1) % 4];
        const double turn = in.x * out.y - in.y * out.x;
        left_turns += turn < -least_turn ? 1 : 0;
        right_turns += turn > least_turn ? 1 : 0;
    }
    if (left_turns != 4 && right_turns != 4)
        fail("the corners cross, or one lies inside the others; give them in order round the content");
    return quad;
}

}  // namespace followspot
