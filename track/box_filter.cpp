#include "track/box_filter.h"

#include <algorithm>
#include <numbers>

namespace followspot {
namespace {

// Lengths are in units of the object's own scale, so that near and far objects behave alike.
constexpr double centre_noise = 0.065;
constexpr double centre_wander = 0.079;
constexpr double centre_kicks = 0.21;
constexpr double birth_speed = 2;
constexpr double width_noise = 0.16;
constexpr double height_noise = 0.1;
constexpr double size_wander = 0.17;
constexpr double size_kicks = 0.02;
constexpr double tail_freedom = 8;
/// How densely new objects appear, for each square of that scale and unit of log size.
constexpr double birth_density = 0.0068;

/// Only boxes that are precise can reveal agile motion: in others it is the detector that jumps about.
constexpr double precise_jitter = 0.018;
constexpr double agile_at_birth = 0.065;
constexpr double least_belief = 0.002;

double log_side(float length) {
    return std::log(std::max(length, 1.0F));
}

double heavy_tail(double surprise) {
    return std::pow(1 + surprise / tail_freedom, -(tail_freedom / 2 + 1));
}

}  // namespace

BoxFilter::BoxFilter(const Box& box, Motion motion)
    : motion_(motion),
      agility_(motion == Motion::automatic ? agile_at_birth : static_cast<double>(motion == Motion::agile)),
      size_jitter_(precise_jitter),
      log_width_(log_side(box.width()), width_noise, size_kicks),
      log_height_(log_side(box.height()), height_noise, size_kicks),
      scale_(std::sqrt(size().x * size().y)),
      x_(box.centre().x, centre_noise * scale_, birth_speed * scale_),
      y_(box.centre().y, centre_noise * scale_, birth_speed * scale_),
      agile_(box.centre(), jitter_px()),
      last_centre_(box.centre()),
      last_log_size_{log_width_.value(), log_height_.value()} {}

double BoxFilter::jitter_px() const {
    return std::max(least_noise_px, size_jitter_ * scale_ / 2);
}

void BoxFilter::advance(double seconds) {
    for (ConstantVelocityKalman* axis : {&x_, &y_})
        axis->advance(seconds, centre_wander * scale_, centre_kicks * scale_);
    for (ConstantVelocityKalman* axis : {&log_width_, &log_height_}) axis->advance(seconds, size_wander, size_kicks);
    agile_.advance(seconds);
    unseen_s_ += seconds;
}

double BoxFilter::steady_density(Vec2 centre) const {
    const double noise = centre_noise * scale_;
    return heavy_tail(x_.surprise(centre.x, noise) + y_.surprise(centre.y, noise)) /
           (2 * std::numbers::pi * std::sqrt(x_.variance(noise) * y_.variance(noise)));
}

double BoxFilter::agile_density(Vec2 centre) const {
    // The filter is tuned to aim well, and thinks a catch too rare. Losing the object then costs far more than aim.
    constexpr double jolt_share = 0.04, jolt_px_per_s = 1800;
    const double spread = jolt_px_per_s * unseen_s_ + jitter_px(),
                 jolt = (centre - agile_.position()).length() / spread;
    return std::lerp(agile_.density(centre, jitter_px()),
                     std::exp(-jolt * jolt / 2) / (2 * std::numbers::pi * spread * spread), jolt_share);
}

double BoxFilter::affinity(const Box& box) const {
    constexpr double far_px = 300, far_scales = 6;
    const Vec2 offset = box.centre() - last_centre_;
    if (std::max(std::abs(offset.x), std::abs(offset.y)) > far_px + far_scales * scale_) return -INFINITY;
    const double place = std::lerp(steady_density(box.centre()), agile_density(box.centre()), agility_);
    const double shape =
        heavy_tail(log_width_.surprise(log_side(box.width()), width_noise) +
                   log_height_.surprise(log_side(box.height()), height_noise)) /
        (2 * std::numbers::pi * std::sqrt(log_width_.variance(width_noise) * log_height_.variance(height_noise)));
    return std::log(place * scale_ * scale_ * shape / birth_density);
}

void BoxFilter::correct(const Box& box) {
    const Vec2 centre = box.centre(), log_size{log_side(box.width()), log_side(box.height())};
    // A box's centre scatters with its size, and a size, unlike a centre, hardly changes from frame to frame.
    size_jitter_ += 0.2 * ((log_size - last_log_size_).length() / 2 - size_jitter_);
    if (motion_ == Motion::automatic) {
        const double agile = agility_ * agile_density(centre) * std::min(1.0, precise_jitter / size_jitter_);
        agility_ = std::clamp(agile / (agile + (1 - agility_) * steady_density(centre) + 1e-300), least_belief,
                              1 - least_belief);
    }
    x_.correct(centre.x, centre_noise * scale_);
    y_.correct(centre.y, centre_noise * scale_);
    agile_.correct(centre, jitter_px());
    log_width_.correct(log_size.x, width_noise);
    log_height_.correct(log_size.y, height_noise);
    scale_ = std::sqrt(size().x * size().y);
    unseen_s_ = 0;
    last_centre_ = centre;
    last_log_size_ = log_size;
}

Path BoxFilter::path() const {
    Path result = agile_.path();
    Vec2 steady{x_.value(), y_.value()};
    for (Vec2& point : result.points) {
        point = point * agility_ + steady * (1 - agility_);
        steady = steady + Vec2{x_.rate(), y_.rate()} * to_seconds(Path::step);
    }
    return result;
}

}  // namespace followspot
