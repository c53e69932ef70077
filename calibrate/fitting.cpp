#include "calibrate/fitting.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <random>

namespace followspot {
namespace {

using Residuals = std::function<Numbers(const Numbers&)>;

/// A row for each unknown.
cv::Mat slopes(const Numbers& unknowns, const Numbers& misses, const Residuals& residuals) {
    constexpr double step = 1e-6;
    cv::Mat_<double> rows(static_cast<int>(unknowns.size()), static_cast<int>(misses.size()));
    for (int row = 0; row < rows.rows; ++row) {
        Numbers moved = unknowns;
        moved[row] += step;
        std::ranges::transform(residuals(moved), misses, rows[row], [](double a, double b) { return (a - b) / step; });
    }
    return rows;
}

}  // namespace

Numbers minimise(Numbers& unknowns, const Residuals& residuals, int rounds) {
    constexpr double most_damping = 1e6, settled = 1e-7;
    Numbers misses = residuals(unknowns);
    cv::Mat curvature;
    double damping = 1e-6;
    for (int round = 0; round < rounds && damping < most_damping; ++round) {
        const cv::Mat rows = slopes(unknowns, misses, residuals), gradient = rows * cv::Mat(misses);
        cv::mulTransposed(rows, curvature, false);
        const double before = cv::norm(misses);
        while (damping < most_damping) {
            cv::Mat step;
            cv::solve(curvature + cv::Mat::diag(curvature.diag() * damping + 1e-12), gradient, step, cv::DECOMP_LU);
            Numbers tried = cv::Mat(cv::Mat(unknowns) - step);
            Numbers left = residuals(tried);
            const bool better = cv::norm(left) < before;
            damping *= better ? 0.1 : 10;
            if (!better) continue;
            unknowns = std::move(tried);
            misses = std::move(left);
            break;
        }
        if (!(cv::norm(misses) < before * (1 - settled))) break;
    }
    cv::Mat doubts;
    cv::sqrt(cv::abs(cv::Mat(curvature.inv()).diag()), doubts);
    return doubts;
}

void CalibrationModel::fit(std::span<const Match> matches, int rounds, const Surface& surface) {
    const double weight = 1 / std::sqrt(matches.size());
    const auto residuals = [&](const Numbers& tried) {
        const Calibration calibration = member(tried);
        Numbers misses(tried.size());
        std::ranges::transform(tried, stiffness, misses.begin(), std::multiplies());
        misses.reserve(misses.size() + 2 * matches.size());
        for (const Match& match : matches) {
            const Vec2 miss = (calibration.map(match.camera, surface) - match.projector) * weight;
            misses.push_back(miss.x);
            misses.push_back(miss.y);
        }
        return misses;
    };
    minimise(unknowns, residuals, rounds);
}

double miss_px(const Calibration& calibration, const Match& match, const Surface& surface) {
    return (calibration.map(match.camera, surface) - match.projector).length();
}

double rms_px(const Calibration& calibration, std::span<const Match> matches, const Surface& surface) {
    double squares = 0;
    for (const Match& match : matches) squares += std::pow(miss_px(calibration, match, surface), 2);
    return std::sqrt(squares / std::max<double>(1, static_cast<double>(matches.size())));
}

std::vector<Match> within(double tolerance_px, const Calibration& calibration, std::span<const Match> matches,
                          const Surface& surface) {
    std::vector<Match> near;
    std::ranges::copy_if(matches, std::back_inserter(near),
                         [&](const Match& match) { return miss_px(calibration, match, surface) <= tolerance_px; });
    return near;
}

std::vector<Match> thinned(std::span<const Match> matches, std::size_t count) {
    std::vector<Match> chosen;
    std::sample(matches.begin(), matches.end(), std::back_inserter(chosen), count, std::minstd_rand());
    return chosen;
}

double quantile(Numbers values, double share) {
    const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
}

double thickness_px(std::span<const Match> matches, Vec2 Match::* side) {
    const double weight = 1 / static_cast<double>(matches.size());
    Vec2 mean;
    for (const Match& match : matches) mean = mean + match.*side * weight;
    double xx = 0, xy = 0, yy = 0;
    for (const Match& match : matches) {
        const auto [x, y] = match.*side - mean;
        xx += x * x * weight;
        xy += x * y * weight;
        yy += y * y * weight;
    }
    return std::sqrt(std::max(0.0, (xx + yy) / 2 - std::hypot((xx - yy) / 2, xy)));
}

Vec3 three(const Numbers& numbers, std::size_t first) {
    return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

Vec3 turned(Vec3 vector, Vec3 turn) {
    const double angle = turn.length();
    if (angle == 0) return vector;
    const Vec3 axis = turn.unit(), sideways = axis.cross(vector);
    return vector + sideways * std::sin(angle) + axis.cross(sideways) * (1 - std::cos(angle));
}

PinholeModel turned(PinholeModel lens, Vec3 turn) {
    for (Vec3* axis : {&lens.right, &lens.down, &lens.forward}) *axis = turned(*axis, turn);
    return lens;
}

Calibration on_floor(Calibration calibration, Vec3 floor) {
    constexpr double steep = 0.9;
    const PinholeModel camera = calibration.camera;
    const Vec3 up = floor.unit() * -1;
    const Vec3 heading = std::abs(camera.forward.dot(up)) > steep ? camera.down * -1 : camera.forward;
    const Vec3 x = heading.cross(up).unit(), y = up.cross(x);
    for (PinholeModel* lens : {&calibration.camera, &calibration.projector}) {
        lens->position = lens->position - camera.position;
        for (Vec3* vector : {&lens->position, &lens->right, &lens->down, &lens->forward})
            *vector = {vector->dot(x), vector->dot(y), vector->dot(up)};
        lens->position.z += 1 / floor.length();
    }
    return calibration;
}

}  // namespace followspot
