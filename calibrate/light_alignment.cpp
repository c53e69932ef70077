#include "calibrate/light_alignment.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "calibrate/fitting.h"

namespace followspot {
namespace {

/// The aim; the logarithms of the projector's three strengths against the room's light; the change in the camera's
/// gain; and the power by which its tone curve differs from the usual.
constexpr int aim_size = 3, strengths = 3, gain = 6, tone = 7, parameter_count = 8;
using Parameters = Eigen::Matrix<double, parameter_count, 1>;
using Hessian = Eigen::Matrix<double, parameter_count, parameter_count>;

/// One cell of the floor in both frames.
struct Cell {
    cv::Point place;
    double change;  ///< In the logarithm of the light that was seen.
    std::array<LitFrame::Light, 2> lights;
};

/// Those on which our light changed, and some around them, since it may have fallen there.
std::vector<Cell> cells_to_compare(LitFrame& before, LitFrame& after, const Eigen::Vector3d& aim) {
    constexpr float min_change = 0.03F;
    constexpr int min_changed = 60, reach = 3, most_cells = 2500;
    const cv::Mat1b is_floor = before.view().is_floor & after.view().is_floor;
    cv::Mat1b changed(is_floor.size(), 0);
    // Every other cell, which is enough for blurred light.
    for (cv::Point cell; cell.y < changed.rows; cell.y += 2) {
        for (cell.x = 0; cell.x < changed.cols; cell.x += 2) {
            if (is_floor(cell) == 0) continue;
            const Eigen::Vector3f change = after.light_on(cell, aim).colour - before.light_on(cell, aim).colour;
            changed(cell) = change.cwiseAbs().maxCoeff() > min_change ? 255 : 0;
        }
    }
    if (4 * cv::countNonZero(changed) < min_changed) return {};
    cv::dilate(changed, changed, {}, {-1, -1}, reach);
    std::vector<cv::Point> places;
    cv::findNonZero(changed & is_floor, places);
    std::vector<Cell> cells;
    for (std::size_t i = 0; i < places.size(); i += 1 + places.size() / most_cells)
        cells.push_back({places[i], after.view().log_light(places[i]) - before.view().log_light(places[i]), {}});
    return cells;
}

/// How far a cell's change is from that which the parameters foretell, and the slopes of the latter.
double residual_of(const Cell& cell, const Parameters& parameters, const Eigen::Vector3d& strength,
                   Parameters& slopes) {
    slopes.setZero();
    double ratio = 1;
    for (const int frame : {0, 1}) {
        const LitFrame::Light& light = cell.lights[frame];
        const Eigen::Vector3d parts = strength.cwiseProduct(light.colour.cast<double>());
        const double brightening = 1 + parts.sum(), factor = (frame == 0 ? -1 : 1) * parameters[tone] / brightening;
        ratio = brightening / ratio;
        slopes.head<aim_size>() += factor * (light.slopes.cast<double>().transpose() * strength);
        slopes.segment<3>(strengths) += factor * parts;
    }
    slopes[gain] = 1;
    slopes[tone] = std::log(ratio);
    return cell.change - parameters[tone] * slopes[tone] - parameters[gain];
}

Eigen::Vector3d strength_of(const Parameters& parameters) {
    return parameters.segment<3>(strengths).array().exp();
}

/// The share of the variance of the cells' changes that the parameters account for.
double explained_share(const std::vector<Cell>& cells, const Parameters& parameters) {
    const Eigen::Vector3d strength = strength_of(parameters);
    Eigen::ArrayXd changes(cells.size()), residuals(cells.size());
    Parameters slopes;
    for (Eigen::Index i = 0; i < changes.size(); ++i) {
        changes[i] = cells[i].change;
        residuals[i] = residual_of(cells[i], parameters, strength, slopes);
    }
    return 1 - (residuals - residuals.mean()).square().sum() / ((changes - changes.mean()).square().sum() + 1e-9);
}

/// From a bright room to a dark one.
Parameters first_guess(const std::vector<Cell>& cells, const Eigen::Vector3d& aim) {
    std::vector<Parameters> guesses;
    for (int level = -3; level <= 4; ++level) (guesses.emplace_back() << aim, level, level, level, 0, 1).finished();
    return *std::ranges::max_element(guesses, {},
                                     [&](const Parameters& guess) { return explained_share(cells, guess); });
}

struct NormalEquations {
    Hessian hessian = Hessian::Zero();
    Parameters pull = Parameters::Zero();
};

/// With Cauchy's weights, since some of the floor may be somebody whom nothing tracks.
NormalEquations linearise(const std::vector<Cell>& cells, const Parameters& parameters) {
    // The blur gives neighbouring cells much the same error.
    constexpr double cells_alike = 8, least_sigma = 0.003, mad_to_sigma = 1.48, cauchy_width = 3;
    const Eigen::Vector3d strength = strength_of(parameters);
    std::vector<Parameters> slopes(cells.size());
    std::vector<double> residuals, sizes;
    for (std::size_t i = 0; i < cells.size(); ++i)
        sizes.push_back(std::abs(residuals.emplace_back(residual_of(cells[i], parameters, strength, slopes[i]))));
    const double sigma = std::max(least_sigma, mad_to_sigma * quantile(std::move(sizes), 0.7));
    NormalEquations equations;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const double weight = 1 / (cells_alike * (sigma * sigma + std::pow(residuals[i] / cauchy_width, 2)));
        equations.hessian.noalias() += (weight * slopes[i]) * slopes[i].transpose();
        equations.pull += weight * residuals[i] * slopes[i];
    }
    // A light of one colour says nothing of the others' strengths, and a faint one nothing of the tone curve.
    constexpr double tone_weight = 100;
    const Eigen::Matrix3d spread = Eigen::Matrix3d::Identity() - Eigen::Matrix3d::Constant(1.0 / 3);
    equations.hessian.block<3, 3>(strengths, strengths) += spread + 0.01 * Eigen::Matrix3d::Identity();
    equations.pull.segment<3>(strengths) -= spread * parameters.segment<3>(strengths);
    equations.hessian(tone, tone) += tone_weight;
    equations.pull[tone] += tone_weight * (1 - parameters[tone]);
    return equations;
}

}  // namespace

LitFrame::LitFrame(FloorView view, std::vector<ProjectionHistory::Sent> sent, Duration readout)
    : view_(std::move(view)), sent_(std::move(sent)), readout_ms_(to_ms(readout)), pictures_(sent_.size()) {
    std::vector<double> intervals_ms;
    for (std::size_t i = 1; i < sent_.size(); ++i) intervals_ms.push_back(to_ms(sent_[i].vblank - sent_[i - 1].vblank));
    refresh_ = std::max<Duration>(from_ms(quantile(std::move(intervals_ms), 0.5)), 1ms);
    for (const ProjectionHistory::Sent& one : sent_)
        middles_ms_.push_back(to_ms(one.vblank + refresh_ / 2 - view_.exposure));
}

double LitFrame::phase() const {
    const double refreshes = middles_ms_[middles_ms_.size() / 2] / to_ms(refresh_);
    return refreshes - std::floor(refreshes);
}

const cv::Mat3f& LitFrame::picture(std::size_t index) {
    if (pictures_[index].empty()) pictures_[index] = on_grid(sent_[index].picture);
    return pictures_[index];
}

/// The exposure time is not known. One refresh is assumed, which is also what any other averages to while the camera's
/// phase wanders.
LitFrame::Light LitFrame::light_on(cv::Point cell, const Eigen::Vector3d& aim) {
    const double time_ms = readout_ms_ * (view_.rows(cell) - 0.5) - aim.z();
    const std::size_t later =
        std::upper_bound(middles_ms_.begin() + 1, middles_ms_.end() - 1, time_ms) - middles_ms_.begin();
    const double gap_ms = std::max(middles_ms_[later] - middles_ms_[later - 1], 1.0);
    const auto later_share = static_cast<float>(std::clamp((time_ms - middles_ms_[later - 1]) / gap_ms, 0.0, 1.0));
    const double x = std::clamp(cell.x + aim.x(), 0.0, aim_grid.width - 1.001),
                 y = std::clamp(cell.y + aim.y(), 0.0, aim_grid.height - 1.001);
    const int left = cvFloor(x), top = cvFloor(y);
    const auto across = static_cast<float>(x - left), down = static_cast<float>(y - top);
    Light light;
    for (const std::size_t index : {later - 1, later}) {
        const cv::Mat3f& cells = picture(index);
        const auto at = [&](int right, int below) {
            return Eigen::Vector3f::Map(cells(top + below, left + right).val);
        };
        const Eigen::Vector3f upper_step = at(1, 0) - at(0, 0), lower_step = at(1, 1) - at(0, 1),
                              upper = at(0, 0) + across * upper_step, lower = at(0, 1) + across * lower_step,
                              colour = upper + down * (lower - upper);
        const float share = index == later ? later_share : 1 - later_share;
        light.colour += share * colour;
        light.slopes.col(0) += share * (upper_step + down * (lower_step - upper_step));
        light.slopes.col(1) += share * (lower - upper);
        light.slopes.col(2) += colour * static_cast<float>((index == later ? -1 : 1) / gap_ms);
    }
    return light;
}

Alignment align_light(LitFrame& before, LitFrame& after, const Eigen::Vector3d& guess) {
    constexpr int most_rounds = 10, others = parameter_count - aim_size;
    constexpr double min_explained = 0.8, settled = 0.02, longest_step = 1.5;
    // The guess decides only what the frames leave open.
    const Eigen::Vector3d guess_weights(1, 1, 0.01), step_units(1, 1, 10);
    std::vector<Cell> cells = cells_to_compare(before, after, guess);
    if (cells.empty()) return {};
    const auto relight = [&](const Eigen::Vector3d& aim) {
        for (Cell& cell : cells) cell.lights = {before.light_on(cell.place, aim), after.light_on(cell.place, aim)};
    };
    relight(guess);
    Parameters parameters = first_guess(cells, guess);
    NormalEquations equations = linearise(cells, parameters);
    for (int round = 0; round < most_rounds; ++round) {
        equations.hessian.diagonal().head<aim_size>() += guess_weights;
        equations.pull.head<aim_size>() += guess_weights.cwiseProduct(guess - parameters.head<aim_size>());
        const Parameters step = equations.hessian.ldlt().solve(equations.pull);
        if (!step.allFinite()) return {Alignment::Outcome::not_seen};
        const double length = std::max(step.head<aim_size>().cwiseQuotient(step_units).lpNorm<Eigen::Infinity>(),
                                       step.tail<others>().lpNorm<Eigen::Infinity>());
        parameters += step * std::min(1.0, longest_step / length);
        relight(parameters.head<aim_size>());
        equations = linearise(cells, parameters);
        if (length < settled) break;
    }
    if (!(explained_share(cells, parameters) > min_explained && parameters[tone] > 0))
        return {Alignment::Outcome::not_seen};
    // The Schur complement: what is known of the aim, whatever the other parameters are.
    const Eigen::Matrix<double, aim_size, others> coupling =
        equations.hessian.bottomRightCorner<others, others>()
            .ldlt()
            .solve(equations.hessian.bottomLeftCorner<others, aim_size>())
            .transpose();
    const Eigen::Matrix3d information = equations.hessian.topLeftCorner<aim_size, aim_size>() -
                                        coupling * equations.hessian.bottomLeftCorner<others, aim_size>();
    return {Alignment::Outcome::aligned, information,
            information * parameters.head<aim_size>() + equations.pull.head<aim_size>() -
                coupling * equations.pull.tail<others>()};
}

}  // namespace followspot
