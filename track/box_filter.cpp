#include "track/box_filter.h"

#include <algorithm>
#include <numbers>

namespace followspot {
namespace {

// Standard deviations. Lengths are relative to the object's scale, so that near and far objects behave alike. They are
// round on purpose: finer fitting does worse on footage that it was not fitted to.
constexpr double centre_measurement_noise = 0.05;
constexpr double centre_process_noise = 0.1;
constexpr double velocity_process_noise = 0.25;
constexpr double initial_velocity_sigma = 2;
constexpr double width_measurement_noise = 0.2;
constexpr double height_measurement_noise = 0.1;
constexpr double size_process_noise = 0.2;
constexpr double size_rate_process_noise = 0.02;

/// The density of new objects, per square of the scale and per unit of log width and of log height.
constexpr double birth_density = 0.005;

/// With more size jitter than this, jumps are put down to the detector and not to agile motion.
constexpr double precise_size_jitter = 0.018;
constexpr double initial_agile_probability = 0.065;
/// Keeps either motion model from being ruled out for good.
constexpr double min_model_probability = 0.002;

double log_length(float length) {
    return std::log(std::max(length, 1.0F));
}

/// The density of a pair of measurements under Student's t, whose heavy tails tolerate outliers.
double joint_likelihood(const ConstantVelocityKalman& x, const ConstantVelocityKalman& y, Vec2 measurement,
                        Vec2 noise) {
    constexpr double degrees_of_freedom = 8;
    const double squared_distance =
        x.squared_mahalanobis(measurement.x, noise.x) + y.squared_mahalanobis(measurement.y, noise.y);
    return std::pow(1 + squared_distance / degrees_of_freedom, -(degrees_of_freedom / 2 + 1)) /
           (2 * std::numbers::pi * std::sqrt(x.innovation_variance(noise.x) * y.innovation_variance(noise.y)));
}

}  // namespace

BoxFilter::BoxFilter(const Box& box, Motion motion)
    : motion_(motion),
      agile_probability_(motion == Motion::automatic ? initial_agile_probability
                                                     : static_cast<double>(motion == Motion::agile)),
      size_jitter_(precise_size_jitter),
      log_width_(log_length(box.width()), width_measurement_noise, size_rate_process_noise),
      log_height_(log_length(box.height()), height_measurement_noise, size_rate_process_noise),
      scale_px_(std::sqrt(size().x * size().y)),
      x_(box.centre().x, centre_measurement_noise * scale_px_, initial_velocity_sigma * scale_px_),
      y_(box.centre().y, centre_measurement_noise * scale_px_, initial_velocity_sigma * scale_px_),
      agile_(box.centre(), agile_noise_px()),
      last_centre_(box.centre()),
      last_log_size_{log_width_.value(), log_height_.value()} {}

double BoxFilter::agile_noise_px() const {
    return std::max(min_noise_px, size_jitter_ * scale_px_ / 2);
}

void BoxFilter::advance(double seconds) {
    for (ConstantVelocityKalman* axis : {&x_, &y_})
        axis->advance(seconds, centre_process_noise * scale_px_, velocity_process_noise * scale_px_);
    for (ConstantVelocityKalman* axis : {&log_width_, &log_height_})
        axis->advance(seconds, size_process_noise, size_rate_process_noise);
    agile_.advance(seconds);
    since_detection_s_ += seconds;
}

double BoxFilter::steady_likelihood(Vec2 centre) const {
    const double noise_px = centre_measurement_noise * scale_px_;
    return joint_likelihood(x_, y_, centre, {noise_px, noise_px});
}

double BoxFilter::agile_likelihood(Vec2 centre) const {
    // The IMM filter is tuned for prediction, and underrates sudden manoeuvres such as a catch. Losing the track costs
    // more than a poor prediction does, so association mixes in a wide Gaussian.
    constexpr double manoeuvre_probability = 0.04, manoeuvre_px_per_s = 1800;
    const double sigma_px = manoeuvre_px_per_s * since_detection_s_ + agile_noise_px();
    const double distance = (centre - agile_.position()).length() / sigma_px;
    const double manoeuvre = std::exp(-distance * distance / 2) / (2 * std::numbers::pi * sigma_px * sigma_px);
    return std::lerp(agile_.likelihood(centre, agile_noise_px()), manoeuvre, manoeuvre_probability);
}

double BoxFilter::affinity(const Box& box) const {
    constexpr double gate_px = 300, gate_scales = 6;
    const Vec2 offset = box.centre() - last_centre_;
    if (std::max(std::abs(offset.x), std::abs(offset.y)) > gate_px + gate_scales * scale_px_) return -INFINITY;
    const double position_likelihood =
        std::lerp(steady_likelihood(box.centre()), agile_likelihood(box.centre()), agile_probability_);
    const double size_likelihood =
        joint_likelihood(log_width_, log_height_, {log_length(box.width()), log_length(box.height())},
                         {width_measurement_noise, height_measurement_noise});
    return std::log(position_likelihood * scale_px_ * scale_px_ * size_likelihood / birth_density);
}

void BoxFilter::correct(const Box& box) {
    constexpr double jitter_smoothing = 0.2, min_evidence = 1e-300;
    const Vec2 centre = box.centre(), log_size{log_length(box.width()), log_length(box.height())};
    // The true size hardly changes between frames, so its jitter measures the detector's noise.
    size_jitter_ += jitter_smoothing * ((log_size - last_log_size_).length() / 2 - size_jitter_);
    if (motion_ == Motion::automatic) {
        const double agile =
            agile_probability_ * agile_likelihood(centre) * std::min(1.0, precise_size_jitter / size_jitter_);
        const double steady = (1 - agile_probability_) * steady_likelihood(centre);
        agile_probability_ =
            std::clamp(agile / (agile + steady + min_evidence), min_model_probability, 1 - min_model_probability);
    }
    x_.correct(centre.x, centre_measurement_noise * scale_px_);
    y_.correct(centre.y, centre_measurement_noise * scale_px_);
    // A box whose centre and size are both steadier than a pixel, as a card's refined corners make it, is believed.
    if (since_detection_s_ > 0) centre_noise_.add(centre, since_detection_s_);
    agile_.correct(centre, std::max(std::min(min_noise_px, centre_noise_.sigma_px()), size_jitter_ * scale_px_ / 2));
    log_width_.correct(log_size.x, width_measurement_noise);
    log_height_.correct(log_size.y, height_measurement_noise);
    scale_px_ = std::sqrt(size().x * size().y);
    since_detection_s_ = 0;
    last_centre_ = centre;
    last_log_size_ = log_size;
}

Path BoxFilter::path() const {
    Path result = agile_.path();
    Vec2 steady{x_.value(), y_.value()};
    for (Vec2& point : result.points) {
        point = point * agile_probability_ + steady * (1 - agile_probability_);
        steady = steady + Vec2{x_.rate(), y_.rate()} * to_seconds(Path::step);
    }
    return result;
}

}  // namespace followspot
