#include "calibrate/bundle.h"

#include <algorithm>
#include <numeric>
#include <opencv2/calib3d.hpp>
#include <utility>

namespace followspot {
namespace {

/// For each device: its turn, its move, and the changes of its focal length, its centre, k1 and k2.
constexpr std::size_t per_device = 11;
constexpr std::size_t least_raised = 100;

template <typename Lenses>
auto& lens_of(Lenses& lenses, Device device) {
    return (device.is_camera ? lenses.cameras : lenses.projectors)[device.index];
}

bool is_of(const SortedView& view, Device device) {
    return (device.is_camera ? view.camera : view.projector) == device.index;
}

PinholeModel changed(PinholeModel lens, const ParameterVector& x, std::size_t first) {
    lens = rotated(lens, vec3_at(x, first));
    lens.position = lens.position + vec3_at(x, first + 3);
    lens.focal = lens.focal * std::exp(x[first + 6]);
    lens.centre = lens.centre + Vec2{x[first + 7], x[first + 8]} * lens.size.width;
    lens.k1 += x[first + 9];
    lens.k2 += x[first + 10];
    return lens;
}

/// How far the projector's pixel is from the line on which it has the camera's ray.
double epipolar_error_px(const PinholeModel& camera, const PinholeModel& projector, const Match& match) {
    const Vec3 normal = camera.ray(match.camera).cross(projector.position - camera.position);
    const Vec3 line{normal.dot(projector.right), normal.dot(projector.down), normal.dot(projector.forward)};
    const Vec2 seen = projector.ideal(match.projector);
    return line.dot({seen.x, seen.y, 1}) / std::max(std::hypot(line.x, line.y), 1e-9) * projector.focal.x;
}

/// Its square grows as Cauchy's loss does, so that a wrongly decoded match counts for little.
double softened(double error, double scale) {
    return std::copysign(scale * std::sqrt(std::log1p(error * error / (scale * scale))), error);
}

/// In standard deviations of what lenses are like. A projector's may be shifted far, and hardly distorts.
void add_lens_priors(const PinholeModel& lens, const PinholeModel& expected, bool is_camera, double weight,
                     std::vector<double>& residuals) {
    const Vec2 shift = (lens.centre - expected.centre) * (1.0 / lens.size.width);
    for (const double deviations :
         {std::log(lens.focal.x / expected.focal.x) / 0.7, shift.x / (is_camera ? 0.02 : 0.1),
          shift.y / (is_camera ? 0.02 : 0.4), (lens.k1 - expected.k1) / (is_camera ? 0.3 : 0.02),
          (lens.k2 - expected.k2) / (is_camera ? 0.2 : 0.02)})
        residuals.push_back(weight * deviations);
}

}  // namespace

PinholeModel usual_lens(Size size, bool is_camera) {
    const double focal = (is_camera ? 0.9 : 1.3) * size.width;
    return {.size = size, .focal = {focal, focal}, .centre = {size.width / 2.0, size.height / 2.0}};
}

bool place_on_floor(VenueLenses& lenses, Device device, std::span<const Device> placed,
                    std::span<const SortedView> views) {
    constexpr double least_slope = 0.05;
    constexpr std::size_t least_points = 12;
    PinholeModel& lens = lens_of(lenses, device);
    std::vector<cv::Point3d> on_floor;
    std::vector<cv::Point2d> seen;
    for (const SortedView& view : views) {
        const Device partner{!device.is_camera, device.is_camera ? view.projector : view.camera};
        if (!is_of(view, device) || std::ranges::count(placed, partner) == 0) continue;
        for (const Match& match : subsample(view.floor, 200)) {
            const auto [own, other] =
                device.is_camera ? std::pair(match.camera, match.projector) : std::pair(match.projector, match.camera);
            if (lens_of(lenses, partner).ray(other).z > -least_slope) continue;
            const Vec3 point = lens_of(lenses, partner).at_height(other, 0);
            on_floor.emplace_back(point.x, point.y, 0);
            seen.emplace_back(lens.ideal(own).x, lens.ideal(own).y);
        }
    }
    cv::Vec3d turn, shift;
    try {
        if (seen.size() < least_points || !cv::solvePnP(on_floor, seen, cv::Matx33d::eye(), cv::noArray(), turn, shift))
            return false;
    } catch (const cv::Exception&) {
        return false;  // A bad guess has put the points in one line.
    }
    cv::Matx33d rows;
    cv::Rodrigues(turn, rows);
    const cv::Vec3d position = -(rows.t() * shift);
    lens.right = {rows(0, 0), rows(0, 1), rows(0, 2)};
    lens.down = {rows(1, 0), rows(1, 1), rows(1, 2)};
    lens.forward = {rows(2, 0), rows(2, 1), rows(2, 2)};
    lens.position = {position[0], position[1], position[2]};
    return lens.position.z > 0;
}

Bundle::Bundle(std::span<const SortedView> views, VenueLenses expected, std::vector<Device> measured)
    : views_(views), expected_(std::move(expected)), measured_(std::move(measured)) {}

double Bundle::adjust(VenueLenses& lenses, std::span<const Device> loose, std::span<const Device> held,
                      const Effort& effort) const {
    constexpr double noise_px = 1, held_weight = 1e4;
    struct Sample {
        std::size_t camera, projector;
        std::vector<Match> floor, raised;
    };
    std::vector<Sample> samples;
    std::vector<double> on_floor{0}, raised{0};
    for (const SortedView& view : views_) {
        const auto ends = [&](std::span<const Device> some) {
            return std::ranges::count_if(some, std::bind_front(is_of, std::cref(view)));
        };
        if (ends(loose) == 0 || ends(loose) + ends(held) < 2) continue;
        // The few that a narrow view has may all be one wrongly decoded patch.
        const std::size_t raised_count = view.raised.size() < least_raised ? 0 : effort.matches;
        const Sample& sample = samples.emplace_back(Sample{
            view.camera, view.projector, subsample(view.floor, effort.matches), subsample(view.raised, raised_count)});
        const Calibration pair{lenses.cameras[view.camera], lenses.projectors[view.projector]};
        for (const Match& match : sample.floor) on_floor.push_back(reprojection_error_px(pair, match));
        for (const Match& match : sample.raised)
            raised.push_back(std::abs(epipolar_error_px(pair.camera, pair.projector, match)));
    }
    // While the lenses are rough, so that most matches are far off, none can be told for wrong.
    double floor_px = std::max(noise_px, 2 * quantile(on_floor, 0.7)),
           raised_px = std::max(noise_px, quantile(raised, 0.7));
    const auto evaluate = [&](const ParameterVector& x) {
        VenueLenses tried = lenses;
        for (std::size_t i = 0; i < loose.size(); ++i)
            lens_of(tried, loose[i]) = changed(lens_of(lenses, loose[i]), x, i * per_device);
        return tried;
    };
    const auto residuals_at = [&](const ParameterVector& x) {
        const VenueLenses tried = evaluate(x);
        std::vector<double> residuals;
        for (const Device& device : loose)
            add_lens_priors(lens_of(tried, device), lens_of(expected_, device), device.is_camera,
                            std::ranges::count(measured_, device) > 0 ? held_weight : effort.prior_px, residuals);
        // Nothing else says where the whole stands on the floor, which way it faces, or how large it is.
        for (std::size_t gauge = 2; held.empty() && gauge < 6; ++gauge) residuals.push_back(held_weight * x[gauge]);
        for (const Sample& sample : samples) {
            const PinholeModel &camera = tried.cameras[sample.camera], &projector = tried.projectors[sample.projector];
            for (const Match& match : sample.floor) {
                const Vec2 error = transfer(camera, projector, match.camera, {}) - match.projector;
                residuals.insert(residuals.end(), {softened(error.x, floor_px), softened(error.y, floor_px)});
            }
            for (const Match& match : sample.raised)
                residuals.push_back(softened(epipolar_error_px(camera, projector, match), raised_px));
        }
        return residuals;
    };
    const ParameterVector best =
        solve_least_squares(residuals_at, ParameterVector(loose.size() * per_device), effort.iterations);
    floor_px = raised_px = noise_px;
    const std::vector<double> residuals = residuals_at(best);
    lenses = evaluate(best);
    const bool is_above =
        std::ranges::all_of(loose, [&](Device device) { return lens_of(lenses, device).position.z > 0; });
    return is_above ? std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0) : INFINITY;
}

bool Bundle::sees_heights(const VenueLenses& lenses, Device device) const {
    return std::ranges::any_of(views_, [&](const SortedView& view) {
        const auto fits = [&](const Match& match) {
            return std::abs(epipolar_error_px(lenses.cameras[view.camera], lenses.projectors[view.projector], match)) <
                   view.tolerance_px / 2;
        };
        return is_of(view, device) && std::cmp_greater_equal(std::ranges::count_if(view.raised, fits), least_raised);
    });
}

}  // namespace followspot
