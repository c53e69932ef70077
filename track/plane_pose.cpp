#include "track/plane_pose.h"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <algorithm>

namespace followspot {
namespace {

using Eigen::Matrix2d;
using Eigen::Matrix3d;
using Eigen::Vector2d;
using Eigen::Vector3d;

struct Rigid {
    Matrix3d rotation;
    Vector3d centre;
};

Quad rectangle(Vec2 size_m) {
    const auto [x, y] = size_m * 0.5;
    return {{{-x, -y}, {x, -y}, {x, y}, {-x, y}}};
}

/// The shortest rotation from the z axis to a direction of length one.
Matrix3d swing_to(const Vector3d& direction) {
    return Eigen::Quaterniond(1 + direction.z(), -direction.y(), direction.x(), 0).normalized().toRotationMatrix();
}

/// Looks straight at the rectangle's centre, where its image is nearly affine. The direction that is least shortened
/// there gives the distance, and the shortening of the other gives the tilt but for its sign.
std::array<Rigid, 2> first_guesses(const Quad& ideal, Vec2 size_m) {
    std::array<Vector3d, 4> rays;
    std::ranges::transform(ideal, rays.begin(), [](Vec2 point) { return Vector3d(point.x, point.y, 1); });
    const Vector3d crossing = rays[0].cross(rays[2]).cross(rays[1].cross(rays[3]));
    const Matrix3d view = swing_to((crossing / crossing.z()).normalized());
    std::array<Vector2d, 4> seen;
    std::ranges::transform(rays, seen.begin(),
                           [&](const Vector3d& ray) -> Vector2d { return (view.transpose() * ray).hnormalized(); });
    Matrix2d affine;
    affine << (seen[1] - seen[0] + seen[2] - seen[3]) / (2 * size_m.x),
        (seen[3] - seen[0] + seen[2] - seen[1]) / (2 * size_m.y);
    const Matrix2d gram = affine.transpose() * affine;
    const double largest = gram.trace() / 2 + std::hypot((gram(0, 0) - gram(1, 1)) / 2, gram(0, 1));
    const double distance_m = 1 / std::sqrt(largest);
    const Eigen::RowVector2d depths(std::sqrt(std::max(0.0, 1 - gram(0, 0) / largest)),
                                    std::copysign(std::sqrt(std::max(0.0, 1 - gram(1, 1) / largest)), -gram(0, 1)));
    const auto guess = [&](double sign) -> Rigid {
        Matrix3d axes;
        axes.topLeftCorner<2, 2>() = affine * distance_m;
        axes.bottomLeftCorner<1, 2>() = depths * sign;
        axes.col(2) = axes.col(0).cross(axes.col(1));
        return {view * axes, view.col(2) * distance_m};
    };
    return {guess(1), guess(-1)};
}

/// The normal equations of the corners' errors, for a small turn about the centre and a small shift.
struct Linearised {
    Eigen::Matrix<double, 6, 6> hessian = Eigen::Matrix<double, 6, 6>::Zero();
    Eigen::Vector<double, 6> gradient = Eigen::Vector<double, 6>::Zero();
    double squared_error = 0;

    Linearised(const Rigid& pose, const Quad& model, const Quad& ideal) {
        for (std::size_t i = 0; i < model.size(); ++i) {
            const Vector3d arm = pose.rotation * Vector3d(model[i].x, model[i].y, 0), point = pose.centre + arm;
            const Vector2d image = point.hnormalized(), miss = Vector2d(ideal[i].x, ideal[i].y) - image;
            for (int axis = 0; axis < 2; ++axis) {
                const Vector3d slope = (Vector3d::Unit(axis) - Vector3d::UnitZ() * image[axis]) / point.z();
                Eigen::Vector<double, 6> row;
                row << arm.cross(slope), slope;
                hessian += row * row.transpose();
                gradient += row * miss[axis];
            }
            squared_error += miss.squaredNorm();
        }
    }
};

/// Damped Gauss-Newton steps. A fixed few are enough from so near, and bound the time that many tags can take.
PoseFit refined(Rigid pose, const Quad& model, const Quad& ideal) {
    constexpr int rounds = 12;
    double damping = 1e-4;
    Linearised here(pose, model, ideal);
    for (int round = 0; round < rounds; ++round) {
        Eigen::Matrix<double, 6, 6> damped = here.hessian;
        damped.diagonal().head<3>().array() += damping * here.hessian.diagonal().head<3>().sum();
        const Eigen::Vector<double, 6> step = damped.llt().solve(here.gradient);
        const Eigen::Quaterniond turn(2, step[0], step[1], step[2]);
        const Rigid next{turn.normalized().toRotationMatrix() * pose.rotation, pose.centre + step.tail<3>()};
        const Linearised there(next, model, ideal);
        const bool is_better = there.squared_error < here.squared_error;
        damping *= is_better ? 0.3 : 10;
        if (!is_better) continue;
        pose = next;
        here = there;
    }
    const Vector3d normal = pose.rotation.col(2), across = swing_to(normal).transpose() * pose.rotation.col(0);
    const double sine = std::max(normal.head<2>().norm(), 1e-12);
    return {{{pose.centre.x(), pose.centre.y(), pose.centre.z()},
             Vec2{normal.x(), normal.y()} * (std::atan2(sine, normal.z()) / sine),
             std::atan2(across.y(), across.x())},
            here.squared_error};
}

}  // namespace

Vec3 PlanePose::offset(Vec2 on_plane_m) const {
    const Vec2 flat = on_plane_m * std::cos(turn) + Vec2{-on_plane_m.y, on_plane_m.x} * std::sin(turn);
    const double angle = std::max(tilt.length(), 1e-12), along = (flat.x * tilt.x + flat.y * tilt.y) / angle;
    const Vec2 shortened = flat + tilt * (along * (std::cos(angle) - 1) / angle);
    return {shortened.x, shortened.y, -along * std::sin(angle)};
}

std::array<Vec3, 4> PlanePose::corners(Vec2 size_m) const {
    std::array<Vec3, 4> points;
    std::ranges::transform(rectangle(size_m), points.begin(), [&](Vec2 corner) { return centre + offset(corner); });
    return points;
}

std::array<PoseFit, 2> solve_plane_pose(const Quad& ideal, Vec2 size_m) {
    std::array<PoseFit, 2> fits;
    std::ranges::transform(first_guesses(ideal, size_m), fits.begin(),
                           [&](const Rigid& guess) { return refined(guess, rectangle(size_m), ideal); });
    if (fits[1].squared_error < fits[0].squared_error) std::swap(fits[0], fits[1]);
    return fits;
}

}  // namespace followspot
