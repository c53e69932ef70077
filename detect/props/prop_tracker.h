#pragma once

#include <functional>

#include "world/prop.h"

namespace followspot {

/// What the projector was showing while a frame was exposed.
struct ProjectedLight {
    Frame picture;                        ///< RGB or RGBA. It has no pixels if that is not known.
    std::function<Vec2(Vec2)> to_output;  ///< From a camera pixel on the prop to the picture's unit square.
};

struct PropMatch {
    Quad corners;          ///< In the frame, in the order in which they were taught. Some may lie outside it.
    float confidence = 0;  ///< From 0 to 1.
};

/// Follows one taught prop. Reads no clock and has no thread, so the same frames give the same answers.
class PropTracker {
public:
    PropTracker() = default;
    PropTracker(const PropTracker&) = delete;
    PropTracker& operator=(const PropTracker&) = delete;
    virtual ~PropTracker() = default;

    /// Looks near where the prop was, and is quick. Nothing if it is not sure of the prop, or has no place to start.
    virtual std::optional<PropMatch> follow(const Frame& frame, const ProjectedLight& light) = 0;

    /// Looks in the whole frame, and is slow. It reads only what was taught, so it may run beside the other calls.
    virtual std::optional<PropMatch> search(const Frame& frame, const ProjectedLight& light) const = 0;

    /// Gives `follow` its place to start: where the prop was in this frame, which may be a few frames old.
    virtual void resume(const Frame& frame, const Quad& corners) = 0;
};

}  // namespace followspot
