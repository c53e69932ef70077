#include "track/plane_filter.h"

#include <algorithm>
#include <numbers>

namespace followspot {
namespace {

constexpr double lever_px = PathFilter::lever_px;
constexpr double misfit_smoothing_s = 0.1;

}  // namespace

Vec2 PlaneFilter::to_ideal(Vec2 pixel) const {
    return lens_.ideal(to_lens_(pixel));
}

Vec2 PlaneFilter::to_pixel(Vec3 point) const {
    constexpr double nearest_m = 0.01;
    return from_lens_(lens_.pixel_of(Vec2{point.x, point.y} * (1 / std::max(point.z, nearest_m))));
}

Vec3 PlaneFilter::to_venue(Vec3 direction) const {
    return lens_.right * direction.x + lens_.down * direction.y + lens_.forward * direction.z;
}

/// Keeps to the solution that continues the motion. It gives that up only when the other has fitted better by more
/// than noise explains, summed over frames (a CUSUM test), so one bad frame flips nothing and a bad start does not
/// last.
PlanePose PlaneFilter::choose(const std::array<PoseFit, 2>& fits, double seconds) {
    constexpr double least_error_px2 = 0.02, error_smoothing = 0.1;
    constexpr double most_doubt_in_a_frame = 5, trust_in_a_frame = 0.5, doubt_to_switch = 12;
    const double px2 = lens_.focal.x * lens_.focal.y;
    usual_error_px2_ = std::lerp(usual_error_px2_, fits[0].squared_error * px2, has_begun_ ? error_smoothing : 1);
    if (!has_begun_) return fits[0].pose;
    const Vec2 expected = tilt_.path().at(from_seconds(seconds)) * (1 / lever_px);
    const bool second_continues = (fits[1].pose.tilt - expected).length() < (fits[0].pose.tilt - expected).length();
    const PoseFit &kept = fits[second_continues ? 1 : 0], &other = fits[second_continues ? 0 : 1];
    const double evidence = (kept.squared_error - other.squared_error) * px2 / (usual_error_px2_ + least_error_px2);
    doubt_ = std::max(0.0, doubt_ + std::min(evidence, most_doubt_in_a_frame) - trust_in_a_frame);
    if (doubt_ < doubt_to_switch) return kept.pose;
    // The change is no motion, and must not be carried on.
    doubt_ = 0;
    tilt_ = turn_and_distance_ = {};
    return other.pose;
}

void PlaneFilter::correct(const Quad& corners, Vec2 size_m, const PinholeModel& lens, const Framing& framing,
                          double seconds) {
    const auto in_lens = [&](Vec2 place) { return Vec2{place.x * lens.size.width, place.y * lens.size.height}; };
    const Affine& to_sensor = framing.to_sensor;
    const Affine to_lens{in_lens(to_sensor.origin), in_lens(to_sensor.per_x), in_lens(to_sensor.per_y)};
    Quad ideal;
    std::ranges::transform(corners, ideal.begin(), [&](Vec2 corner) { return lens.ideal(to_lens(corner)); });
    const Vec2 falling = ideal[2] - ideal[0], rising = ideal[3] - ideal[1];
    size_m.x = std::copysign(size_m.x, falling.x * rising.y - falling.y * rising.x);
    if (size_m != size_m_) *this = {};
    size_m_ = size_m;
    lens_ = lens;
    to_lens_ = to_lens;
    from_lens_ = to_lens.inverse();

    const PlanePose seen = choose(solve_plane_pose(ideal, size_m), seconds);
    turn_ += std::remainder(seen.turn - turn_, 2 * std::numbers::pi);
    centre_.correct(to_pixel(seen.centre), seconds);
    tilt_.correct(seen.tilt * lever_px, seconds);
    turn_and_distance_.correct(Vec2{turn_, std::log(std::abs(seen.centre.z))} * lever_px, seconds);
    const double kept = has_begun_ ? std::exp(-seconds / misfit_smoothing_s) : 0;
    const std::array<Vec3, 4> fitted = seen.corners(size_m);
    for (std::size_t i = 0; i < corners.size(); ++i)
        misfit_[i] = misfit_[i] * kept + (corners[i] - to_pixel(fitted[i])) * (1 - kept);
    has_begun_ = true;
}

PlanePose PlaneFilter::pose(Vec2 centre, Vec2 tilt, Vec2 turn_and_distance) const {
    const Vec2 ideal = to_ideal(centre);
    return {Vec3{ideal.x, ideal.y, 1} * std::exp(turn_and_distance.y / lever_px), tilt * (1 / lever_px),
            turn_and_distance.x / lever_px};
}

PropPath PlaneFilter::path() const {
    const Path centre = centre_.path(), tilt = tilt_.path(), turn_and_distance = turn_and_distance_.path();
    PropPath path{.surfaces = PropPath::Surfaces{}};
    for (std::size_t step = 0; step < centre.points.size(); ++step) {
        const PlanePose then = pose(centre.points[step], tilt.points[step], turn_and_distance.points[step]);
        const std::array<Vec3, 4> corners = then.corners(size_m_);
        for (std::size_t i = 0; i < corners.size(); ++i)
            path.corners[i].points[step] = to_pixel(corners[i]) + misfit_[i];
        const Vec3 normal = to_venue(then.normal() * -1);
        path.surfaces->set(step, {normal, normal.dot(lens_.position + to_venue(then.centre))});
    }
    return path;
}

Vec3 PlaneFilter::position() const {
    return lens_.position + to_venue(pose(centre_.path().points[0], {}, turn_and_distance_.path().points[0]).centre);
}

}  // namespace followspot
