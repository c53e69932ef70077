#pragma once

#include "world/track.h"

namespace followspot {

/// Reads any path at one time ahead, as `Path::at` does.
class PathReading {
public:
    explicit PathReading(Duration ahead);

    Vec2 of(const Path& path) const {
        return path.points[middle_ - 1] * weights_[0] + path.points[middle_] * weights_[1] +
               path.points[middle_ + 1] * weights_[2];
    }

private:
    std::size_t middle_;
    std::array<double, 3> weights_;
};

/// Places all joints of one track, for little more than the cost of one.
class JointPlacer {
public:
    JointPlacer(const Track& track, TimePoint photon, const Prediction& prediction);

    JointPlacement operator()(const Joint& joint) const {
        return {reading_.of(joint.path) + carried_, static_cast<float>(joint.confidence * freshness_)};
    }

private:
    PathReading reading_;
    Vec2 carried_;
    double freshness_;
};

}  // namespace followspot
