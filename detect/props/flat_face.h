#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "detect/props/flat_features.h"
#include "detect/props/flat_light.h"

namespace followspot::flat {

/// How well a prop's place is known before a look at the frame.
enum class Prior {
    close,  ///< It was seen in the frame before.
    rough,  ///< It has jumped, or was missed for a few frames.
    guess,  ///< It is a search's candidate and may be something else, so more of the prop must be seen.
};

struct Alignment {
    Homography place;
    double confidence = 0;
    LightMemory light;  ///< What this frame has shown of it.
};

/// One taught view of a flat prop. It never changes, so it cannot drift, nor learn our own picture or a hand.
class Face {
public:
    Face() = default;
    Face(const Face&) = delete;
    Face& operator=(const Face&) = delete;
    virtual ~Face() = default;

    /// False for a print so small that the prop's edges, where they can be seen, fix its corners better.
    virtual bool needs_no_help() const = 0;

    /// Where exactly the prop is, if it is near `start`.
    virtual std::optional<Alignment> align(UnlitFrame& frame, const Homography& start, Prior prior) const = 0;

    /// A few places that are worth aligning from, the likeliest first.
    virtual std::vector<Homography> candidates(Overview& overview) const = 0;
};

/// Null if the view has too little print to fix its corners.
std::unique_ptr<Face> make_printed_face(const PropView& view);

/// Null if the view has no four edges near its corners.
std::unique_ptr<Face> make_blank_face(const PropView& view);

}  // namespace followspot::flat
