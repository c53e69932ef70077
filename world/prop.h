#pragma once

#include <string>
#include <vector>

#include "world/frame.h"

namespace followspot {

inline constexpr std::size_t max_props = 32, max_prop_views = 16;

/// What the camera saw of a prop when it was taught.
struct PropView {
    Frame picture;  ///< The prop and some of its surroundings.
    Quad corners;   ///< In that picture, clockwise from the prop's top left. Of a box, for a prop of any shape.
};

/// A printed tag on a prop, as seen from the front.
struct PropTag {
    int id = 0;
    double side_m = 0;        ///< Of its black square.
    Vec2 centre_m;            ///< From the prop's top left corner, rightward and down.
    double turn_degrees = 0;  ///< Clockwise.

    bool operator==(const PropTag&) const = default;
};

/// Something that the user has taught. Its name is the class of its track.
struct Prop {
    enum class Kind { flat, shape, tags };

    std::string name;
    Kind kind = Kind::flat;
    Vec2 size_m;                  ///< Width and height; zero if they are not known.
    std::vector<PropView> views;  ///< At least one, unless it is followed by its tags.
    std::string tag_family;
    std::vector<PropTag> tags;
};

}  // namespace followspot
