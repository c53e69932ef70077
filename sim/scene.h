#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "world/frame.h"
#include "world/pinhole_model.h"

namespace followspot {

/// One thing on the simulated stage, at one moment. Colours are shares of the light that it gives back.
struct StageObject {
    enum class Kind { ball, card, figure };

    Kind kind = Kind::ball;
    Vec3 centre;
    Vec3 colour;
    double radius_m = 0;  ///< Of a ball.
    Vec3 across, along;   ///< From a card's centre to the middle of two sides; a figure's shoulders and stride.
    Size squares;         ///< Of a chessboard that is printed on a card, with a margin of one square.
    std::optional<Vec3> leg_colour;  ///< Of a figure, if its legs differ from the rest.
    Frame print;                     ///< RGB, over the whole of a card from its first corner. No pixels if it is blank.

    /// Of a card.
    std::array<Vec3, 4> corners() const {
        return {centre - across + along, centre + across + along, centre + across - along, centre - across - along};
    }
};

/// Where the camera and the projector hang: side by side over a table or a hall, a metre apart facing a stage, or
/// several along a floor.
enum class Mounting { table, hall, front, venue };

struct Scene {
    std::function<std::vector<StageObject>(double seconds)> props_at;
    double height_m = 0.25;  ///< About where its props are.
    Mounting mounting = Mounting::table;
};

/// A scene by name, or a ball that replays a CSV file of `t,x,y` rows in seconds and pixels, forward and back.
Scene make_scene(const std::string& name_or_file);

}  // namespace followspot
