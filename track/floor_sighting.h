#pragma once

// This includes Eigen, so include it only from a .cpp file.

#include <Eigen/Core>
#include <optional>

#include "world/pinhole_model.h"

namespace followspot {

/// A normal distribution over where a person stands and how tall they are: x, y and height, in metres.
struct Stance {
    Eigen::Vector3d mean = Eigen::Vector3d::Zero();
    Eigen::Matrix3d covariance = Eigen::Matrix3d::Identity();

    /// What the two say together, if their errors are independent.
    Stance with(const Stance& other) const;

    /// The squared Mahalanobis distance between the two.
    double distance2(const Stance& other) const;
};

inline constexpr double usual_height_m = 1.72, height_spread_m = 0.14;

/// The box that a camera would draw round a person.
Box box_of_person(const PinholeModel& lens, const Eigen::Vector3d& stance);

/// What one box says of its person. A side that the image cuts off counts for little. `noise` is the spread of each
/// side, as a share of the box's size. Nothing if nobody on the floor could look like that.
std::optional<Stance> stance_from(const PinholeModel& lens, const Box& box, double noise);

}  // namespace followspot
