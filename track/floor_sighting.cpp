#include "track/floor_sighting.h"

#include <Eigen/LU>
#include <algorithm>

namespace followspot {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

/// A person is taken for an upright cylinder, which also serves a camera that looks down.
constexpr double body_radius_m = 0.13;
/// Feet are not under the body's middle, and no calibration is exact.
constexpr double place_floor_m = 0.04, height_floor_m = 0.04;

/// The middle across, the top and the bottom. The width says more about arms than about distance.
Vector3d features_of(const Box& box) {
    return {(box.x0 + box.x1) / 2.0, box.y0, box.y1};
}

Vector3d spreads_of(const Box& box, Size image, double noise) {
    const double size = std::max(box.width(), box.height()), spread = std::max(noise * size, 0.5);
    const auto is_cut = [&](double side, int edge) { return std::abs(side - edge) < std::max(2.0, spread); };
    constexpr double hidden_share = 0.2;
    const double cut = hidden_share * size;
    return {is_cut(box.x0, 0) || is_cut(box.x1, image.width) ? spread + cut / 4 : spread,
            is_cut(box.y0, 0) ? cut : spread, is_cut(box.y1, image.height) ? cut : spread};
}

Matrix3d jacobian_at(const PinholeModel& lens, const Vector3d& stance) {
    constexpr double step_m = 0.02;
    Matrix3d jacobian;
    for (int axis = 0; axis < 3; ++axis) {
        const Vector3d step = step_m * Vector3d::Unit(axis);
        jacobian.col(axis) =
            (features_of(box_of_person(lens, stance + step)) - features_of(box_of_person(lens, stance - step))) /
            (2 * step_m);
    }
    return jacobian;
}

/// Two guesses, from the feet and from the size, of which the better fit is the start.
Vector3d first_guess(const PinholeModel& lens, const Box& box) {
    const Vec2 middle{(box.x0 + box.x1) / 2.0, (box.y0 + box.y1) / 2.0};
    const double apart = (lens.ray({middle.x, box.y0}) - lens.ray({middle.x, box.y1})).length();
    const std::array places{lens.at_height(middle, usual_height_m / 2),
                            lens.position + lens.ray(middle) * (usual_height_m / std::max(apart, 1e-4))};
    const auto stance_at = [](Vec3 place) { return Vector3d(place.x, place.y, usual_height_m); };
    return stance_at(std::ranges::min(places, {}, [&](Vec3 place) {
        return (features_of(box_of_person(lens, stance_at(place))) - features_of(box)).squaredNorm();
    }));
}

}  // namespace

Stance Stance::with(const Stance& other) const {
    const Matrix3d gain = covariance * (covariance + other.covariance).inverse();
    return {mean + gain * (other.mean - mean), covariance - gain * covariance};
}

double Stance::distance2(const Stance& other) const {
    const Vector3d apart = other.mean - mean;
    return apart.dot((covariance + other.covariance).inverse() * apart);
}

Box box_of_person(const PinholeModel& lens, const Vector3d& stance) {
    const double bearing = std::atan2(stance.y() - lens.position.y, stance.x() - lens.position.x);
    const Vec3 away{body_radius_m * std::cos(bearing), body_radius_m * std::sin(bearing), 0}, aside{-away.y, away.x, 0};
    Vec2 least{1e18, 1e18}, most{-1e18, -1e18};
    for (const double z : {0.0, stance.z()}) {
        const Vec3 centre{stance.x(), stance.y(), z};
        for (const Vec3 point : {centre + away, centre - away, centre + aside, centre - aside}) {
            const Vec2 pixel = lens.project(point);
            least = {std::min(least.x, pixel.x), std::min(least.y, pixel.y)};
            most = {std::max(most.x, pixel.x), std::max(most.y, pixel.y)};
        }
    }
    return box_around((least + most) * 0.5, most - least);
}

std::optional<Stance> stance_from(const PinholeModel& lens, const Box& box, double noise) {
    Stance stance{first_guess(lens, box)};
    const Vector3d seen = features_of(box), weights = spreads_of(box, lens.size, noise).array().square().inverse();
    // Gauss-Newton. The usual height only keeps it from running away when the camera sees the feet near the horizon.
    constexpr double loose_height_m = 0.8, furthest_m = 300;
    constexpr int steps = 5;
    const Matrix3d prior = Vector3d(1e-4, 1e-4, 1 / (loose_height_m * loose_height_m)).asDiagonal();
    for (int step = 0; step < steps; ++step) {
        const Matrix3d jacobian = jacobian_at(lens, stance.mean),
                       weighted = jacobian.transpose() * weights.asDiagonal();
        stance.covariance = (weighted * jacobian + prior).inverse();
        stance.mean += stance.covariance * (weighted * (seen - features_of(box_of_person(lens, stance.mean))) +
                                            prior * Vector3d(0, 0, usual_height_m - stance.mean.z()));
    }
    const double distance = std::hypot(stance.mean.x() - lens.position.x, stance.mean.y() - lens.position.y);
    const double misfit = weights.dot((seen - features_of(box_of_person(lens, stance.mean))).cwiseAbs2());
    const bool is_person = distance < furthest_m && stance.mean.z() > 0.2 && stance.mean.z() < 4 && misfit < 25;
    if (!is_person || !(stance.covariance.trace() < furthest_m * furthest_m / 9)) return std::nullopt;
    stance.covariance.diagonal() += Vector3d(place_floor_m, place_floor_m, height_floor_m).cwiseAbs2();
    return stance;
}

}  // namespace followspot
