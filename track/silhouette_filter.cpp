#include "track/silhouette_filter.h"

#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "track/body_patch.h"

namespace followspot {
namespace {

constexpr int flow_cells = 2 * Silhouette::flow_side;
const cv::Size flow_size{flow_cells, flow_cells};

/// Bounds the time that a silhouette takes.
constexpr double most_cells = 24000;

/// After a longer gap, flow cannot tell where things went.
constexpr Duration longest_gap = 250ms;
constexpr Duration mask_smoothing = 60ms, velocity_smoothing = 15ms, error_smoothing = 500ms;

/// Under a half, so that a limb stays which only the new mask or only the old ones have.
constexpr double least_coverage = 0.38;

double kept_after(Duration elapsed, Duration smoothing) {
    return std::exp(-ratio(elapsed, smoothing));
}

double longer_side(const Box& box) {
    return std::max({box.width(), box.height(), 8.0F});
}

/// Square cells, none finer than a pixel, over a body and a margin.
std::pair<Box, cv::Size> grid_around(const Box& body) {
    const double margin = 0.2 * longer_side(body);
    const Vec2 sides = body.size() + Vec2{margin, margin};
    const double cell = std::max(
        {1.0, std::sqrt(sides.x * sides.y / most_cells), std::max(sides.x, sides.y) / (Silhouette::max_side - 1)});
    // OpenGL takes rows of 16-bit values in pairs.
    const cv::Size size{std::max(8, 2 * cvCeil(sides.x / cell / 2)), std::max(8, cvCeil(sides.y / cell))};
    return {box_around(body.centre(), {size.width * cell, size.height * cell}), size};
}

/// A mask that touches its box was cut there, so it goes on a little and fades.
Patch coverage_of(const Mask& mask) {
    constexpr int rim = 4;
    cv::Mat inner;
    cv::Mat(mask_side, mask_side, CV_8U, const_cast<std::uint8_t*>(mask.cells.data()))
        .convertTo(inner, CV_32F, 1.0 / 255);
    Patch patch{box_around(mask.box.centre(), mask.box.size() * (1 + 2.0 * rim / mask_side))};
    cv::copyMakeBorder(inner, patch.cells, rim, rim, rim, rim, cv::BORDER_REPLICATE);
    for (int i = 0; i < rim; ++i) {
        const int last = patch.cells.rows - 1 - i;
        for (cv::Mat line : {patch.cells.row(i), patch.cells.row(last), patch.cells.col(i), patch.cells.col(last)})
            line *= (i + 0.5) / (rim + 2);
    }
    return patch;
}

Vec2 weighted_mean(const cv::Mat& field, const cv::Mat& weights) {
    cv::Mat both;
    cv::merge(std::vector{weights, weights}, both);
    const cv::Scalar sum = cv::sum(field.mul(both));
    return Vec2{sum[0], sum[1]} * (1 / (cv::sum(weights)[0] + 1e-6));
}

/// Each cell takes what was at its own place plus `back`, which is in pixels.
cv::Mat carried(const Patch& before, const Patch& back, const Box& area, cv::Size size) {
    cv::Mat_<cv::Vec2f> map = back.resampled(area, size, cv::BORDER_REPLICATE).cells;
    const Vec2 cell{1.0 * area.width() / size.width, 1.0 * area.height() / size.height}, old = before.cell_size();
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            cv::Vec2f& from = map(y, x);
            from = cv::Vec2d((area.x0 + (x + 0.5) * cell.x + from[0] - before.area.x0) / old.x - 0.5,
                             (area.y0 + (y + 0.5) * cell.y + from[1] - before.area.y0) / old.y - 0.5);
        }
    }
    cv::Mat cells;
    cv::remap(before.cells, cells, map, {}, cv::INTER_LINEAR);
    return cells;
}

/// With no motion yet. Null if nothing is covered.
std::shared_ptr<Silhouette> outline_of(const Patch& coverage, const cv::Mat& brightness) {
    // About a cell of the network's own mask.
    constexpr double snap_share = 1.0 / 80;
    const cv::Size size = coverage.cells.size();
    const int radius = std::max(1, cvRound(std::max(size.width, size.height) * snap_share));
    cv::Mat level = snapped_to_edges(coverage.cells, brightness, radius) - least_coverage;
    // The outline must close within the grid.
    cv::rectangle(level, cv::Rect({}, size), -0.5);
    const cv::Rect2f cells = cv::boundingRect(level > 0);
    if (cells.empty()) return nullptr;

    auto made = std::make_shared<Silhouette>();
    const Box& area = made->area = coverage.area;
    const auto cell = static_cast<float>(coverage.cell_size().x);
    made->bounds = {area.x0 + cell * cells.x, area.y0 + cell * cells.y, area.x0 + cell * cells.br().x,
                    area.y0 + cell * cells.br().y};
    made->size = {size.width, size.height};
    made->distances.resize(size.area());
    signed_distances(level).convertTo(cv::Mat(size, CV_16S, made->distances.data()), CV_16S,
                                      Silhouette::steps_per_cell);
    return made;
}

}  // namespace

struct SilhouetteFilter::State {
    cv::Ptr<cv::DISOpticalFlow> solver = cv::DISOpticalFlow::create(cv::DISOpticalFlow::PRESET_FAST);
    Patch brightness;  ///< At twice the flow's resolution.
    Patch coverage;    ///< The running mean of the masks.
    Patch velocity;    ///< Pixels a second.
    Vec2 mean_velocity;
    /// Recent mean squares, of foretelling the whole body's step from its last one and from its track's path.
    double flow_error = 0, path_error = 0;

    /// For each cell of the new brightness, where it was in the last one, in pixels from its own place.
    Patch flow_back(const Patch& now) const {
        // Both are stretched alike, since the solver works in 8 bits and the stage may be dim.
        double brightest = 0;
        cv::minMaxLoc(now.cells, nullptr, &brightest);
        const auto small = [&](const cv::Mat& cells) {
            cv::Mat result;
            cv::resize(cells, result, flow_size, 0, 0, cv::INTER_AREA);
            result.convertTo(result, CV_8U, 255 / std::max(brightest, 0.2));
            return result;
        };
        Patch back{now.area};
        solver->calc(small(now.cells),
                     small(brightness.resampled(now.area, now.cells.size(), cv::BORDER_REPLICATE).cells), back.cells);
        back.cells *= back.cell_size().x;
        return back;
    }

    void follow_motion(const Patch& back, Duration elapsed) {
        constexpr double smoothing_cells = 0.8, noise_cells = 0.08;
        const cv::Size size{Silhouette::flow_side, Silhouette::flow_side};
        cv::Mat_<cv::Vec2f> steps;
        cv::Mat weights;
        cv::resize(back.cells, steps, size, 0, 0, cv::INTER_AREA);
        cv::resize(coverage.resampled(back.area, flow_size, cv::BORDER_CONSTANT).cells, weights, size, 0, 0,
                   cv::INTER_AREA);
        steps = spread_outward(steps, weights, smoothing_cells);
        // Noise in the image must not make one who stands still shimmer.
        const double noise = noise_cells * back.cell_size().x;
        for (cv::Vec2f& step : steps) step *= -step.dot(step) / (step.dot(step) + noise * noise) / to_seconds(elapsed);
        if (!velocity.cells.empty()) {
            const double kept = kept_after(elapsed, velocity_smoothing);
            cv::addWeighted(steps, 1 - kept, velocity.resampled(back.area, size, cv::BORDER_REPLICATE).cells, kept, 0,
                            steps);
        }
        velocity = {back.area, steps};
        mean_velocity = weighted_mean(steps, weights);
    }

    /// Of the two forecasts that `last` was made from.
    void learn_errors(const Silhouette& last, Vec2 last_velocity, Duration elapsed) {
        const Duration start = last.exposure - last.centre_seen;
        const Vec2 by_path = (last.centre.at(start + elapsed) - last.centre.at(start)) * (1 / to_seconds(elapsed));
        const double change = 1 - kept_after(elapsed, error_smoothing);
        flow_error += change * (std::pow((mean_velocity - last_velocity).length(), 2) - flow_error);
        path_error += change * (std::pow((mean_velocity - by_path).length(), 2) - path_error);
    }

    /// The flow is the better guide to a dancer, and the track's path to a thrown ball.
    void predict(const Track& track, Silhouette& made) const {
        made.centre = track.path;
        made.centre_seen = track.seen;
        made.flow_area = brightness.area;
        const double by_path =
            velocity.cells.empty() ? 1 : std::pow(flow_error / (std::hypot(flow_error, path_error) + 1e-9), 2);
        const Duration start = made.exposure - track.seen;
        for (int i = 0; i < std::ssize(made.drift.points); ++i) {
            const Duration ahead = i * Path::step;
            made.drift.points[i] = (track.path.at(start + ahead) - track.path.at(start)) * by_path +
                                   mean_velocity * (to_seconds(ahead) * (1 - by_path));
        }
        if (velocity.cells.empty()) return;
        const cv::Mat flow(velocity.cells.size(), CV_32FC2, made.flow.data());
        cv::subtract(velocity.cells, cv::Scalar(mean_velocity.x, mean_velocity.y), flow);
        made.fastest_flow = static_cast<float>(cv::norm(flow, cv::NORM_INF));
    }
};

SilhouetteFilter::SilhouetteFilter() : state_(std::make_unique<State>()) {
    state_->solver->setFinestScale(0);
    state_->solver->setVariationalRefinementIterations(0);
}

SilhouetteFilter::SilhouetteFilter(SilhouetteFilter&&) noexcept = default;
SilhouetteFilter& SilhouetteFilter::operator=(SilhouetteFilter&&) noexcept = default;
SilhouetteFilter::~SilhouetteFilter() = default;

void SilhouetteFilter::update(const Track& track, const Frame& frame, const ThrownLight& light) {
    if (!frame.pixels || (silhouette_ && frame.exposure <= silhouette_->exposure)) return;
    State& state = *state_;
    const bool is_seen = track.mask->exposure == frame.exposure;
    const Duration elapsed = silhouette_ ? frame.exposure - silhouette_->exposure : longest_gap;
    const bool goes_on = elapsed < longest_gap;
    if (!is_seen && !goes_on) return;

    Box body = track.mask->box;
    if (goes_on) {
        const Box& last = silhouette_->bounds;
        const Box moved = box_around(last.centre() + silhouette_->drift.at(elapsed), last.size());
        body = is_seen ? joined(body, moved) : moved;
    }
    const double side = 1.3 * longer_side(body);
    Patch brightness = brightness_patch(frame, light, box_around(body.centre(), {side, side}), flow_size * 2);
    const auto [area, size] = grid_around(body);

    cv::Mat coverage;
    if (is_seen) coverage = coverage_of(*track.mask).resampled(area, size, cv::BORDER_CONSTANT).cells;
    if (goes_on) {
        const Patch back = state.flow_back(brightness);
        const cv::Mat before = carried(state.coverage, back, area, size);
        const double kept = kept_after(elapsed, mask_smoothing);
        state.coverage = {area, is_seen ? cv::Mat(before * kept + coverage * (1 - kept)) : before};
        const Vec2 last_velocity = state.mean_velocity;
        state.follow_motion(back, elapsed);
        state.learn_errors(*silhouette_, last_velocity, elapsed);
    } else {
        state.coverage = {area, coverage};
        state.velocity = {};
        state.mean_velocity = {};
    }
    state.brightness = std::move(brightness);

    std::shared_ptr<Silhouette> made = outline_of(state.coverage, brightness_patch(frame, light, area, size).cells);
    if (made) {
        made->exposure = frame.exposure;
        state.predict(track, *made);
    }
    silhouette_ = std::move(made);
}

}  // namespace followspot
