#include "track/triangulation.h"

#include <Eigen/LU>
#include <algorithm>

namespace followspot {

Vec3 Ray::nearest_to(Vec3 point) const {
    return origin + direction * std::max(0.0, (point - origin).dot(direction));
}

std::optional<Vec3> triangulate(std::span<const Ray> rays) {
    constexpr double least_sine = 0.07;  // Four degrees.
    const auto crosses_first = [&](const Ray& ray) {
        return ray.direction.cross(rays[0].direction).length() > least_sine;
    };
    if (std::ranges::none_of(rays, crosses_first)) return std::nullopt;
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (const auto& [origin, direction, weight] : rays) {
        const Eigen::Vector3d along(direction.x, direction.y, direction.z);
        const Eigen::Matrix3d across = weight * (Eigen::Matrix3d::Identity() - along * along.transpose());
        normal += across;
        sum += across * Eigen::Vector3d(origin.x, origin.y, origin.z);
    }
    const Eigen::Vector3d point = normal.inverse() * sum;
    return point.allFinite() ? std::optional(Vec3{point.x(), point.y(), point.z()}) : std::nullopt;
}

}  // namespace followspot
