#include "calibrate/fitting.h"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <algorithm>
#include <random>

namespace followspot {
namespace {

Eigen::Vector2d to_eigen(Vec2 vector) {
    return {vector.x, vector.y};
}

Eigen::Vector3d to_eigen(Vec3 vector) {
    return {vector.x, vector.y, vector.z};
}

Vec3 from_eigen(const Eigen::Vector3d& vector) {
    return {vector.x(), vector.y(), vector.z()};
}

}  // namespace

void CalibrationModel::fit(std::span<const Match> matches, int max_iterations, const Surface& surface) {
    const double weight = 1 / std::sqrt(matches.size());
    const auto residuals_at = [&](const ParameterVector& x) {
        const Calibration calibration = evaluate(x);
        std::vector<double> residuals(x.size());
        std::ranges::transform(x, prior_weights, residuals.begin(), std::multiplies());
        residuals.reserve(residuals.size() + 2 * matches.size());
        for (const Match& match : matches) {
            const Vec2 error = (calibration.map(match.camera, surface) - match.projector) * weight;
            residuals.push_back(error.x);
            residuals.push_back(error.y);
        }
        return residuals;
    };
    parameters = solve_least_squares(residuals_at, parameters, max_iterations);
}

double reprojection_error_px(const Calibration& calibration, const Match& match, const Surface& surface) {
    return (calibration.map(match.camera, surface) - match.projector).length();
}

double rms_error_px(const Calibration& calibration, std::span<const Match> matches, const Surface& surface) {
    double squares = 0;
    for (const Match& match : matches) squares += std::pow(reprojection_error_px(calibration, match, surface), 2);
    return std::sqrt(squares / std::max<double>(1, static_cast<double>(matches.size())));
}

std::vector<Match> find_inliers(double tolerance_px, const Calibration& calibration, std::span<const Match> matches,
                                const Surface& surface) {
    std::vector<Match> inliers;
    std::ranges::copy_if(matches, std::back_inserter(inliers), [&](const Match& match) {
        return reprojection_error_px(calibration, match, surface) <= tolerance_px;
    });
    return inliers;
}

std::vector<Match> subsample(std::span<const Match> matches, std::size_t count) {
    std::vector<Match> sample;
    std::sample(matches.begin(), matches.end(), std::back_inserter(sample), count, std::minstd_rand());
    return sample;
}

double quantile(std::vector<double> values, double fraction) {
    const auto nth = values.begin() + std::lround(fraction * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, nth);
    return *nth;
}

double minor_axis_px(std::span<const Match> matches, Vec2 Match::* image) {
    const double weight = 1 / static_cast<double>(matches.size());
    Eigen::Vector2d mean = Eigen::Vector2d::Zero();
    for (const Match& match : matches) mean += weight * to_eigen(match.*image);
    Eigen::Matrix2d covariance = Eigen::Matrix2d::Zero();
    for (const Match& match : matches) {
        const Eigen::Vector2d offset = to_eigen(match.*image) - mean;
        covariance += weight * offset * offset.transpose();
    }
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix2d> solver;
    solver.computeDirect(covariance, Eigen::EigenvaluesOnly);
    return std::sqrt(std::max(0.0, solver.eigenvalues().minCoeff()));
}

Vec3 vec3_at(const std::vector<double>& values, std::size_t first) {
    return {values[first], values[first + 1], values[first + 2]};
}

Vec3 rotated(Vec3 vector, Vec3 rotation) {
    return from_eigen(Eigen::AngleAxisd(rotation.length(), to_eigen(rotation).normalized()) * to_eigen(vector));
}

PinholeModel rotated(PinholeModel lens, Vec3 rotation) {
    for (Vec3* axis : {&lens.right, &lens.down, &lens.forward}) *axis = rotated(*axis, rotation);
    return lens;
}

Calibration to_floor_frame(Calibration calibration, Vec3 floor) {
    constexpr double overhead_cosine = 0.9;
    const PinholeModel camera = calibration.camera;
    const Vec3 up = floor.unit() * -1;
    // An overhead camera's optical axis gives no heading, so the top of its image does.
    const Vec3 heading = std::abs(camera.forward.dot(up)) > overhead_cosine ? camera.down * -1 : camera.forward;
    const Vec3 right = heading.cross(up).unit();
    Eigen::Matrix3d rotation;
    rotation.row(0) = to_eigen(right);
    rotation.row(1) = to_eigen(up.cross(right));
    rotation.row(2) = to_eigen(up);
    for (PinholeModel* lens : {&calibration.camera, &calibration.projector}) {
        lens->position = lens->position - camera.position;
        for (Vec3* vector : {&lens->position, &lens->right, &lens->down, &lens->forward})
            *vector = from_eigen(rotation * to_eigen(*vector));
        lens->position.z += 1 / floor.length();
    }
    return calibration;
}

}  // namespace followspot
