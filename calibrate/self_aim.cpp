#include "calibrate/self_aim.h"

#include <Eigen/LU>
#include <algorithm>
#include <complex>
#include <numbers>
#include <utility>

#include "calibrate/light_alignment.h"

namespace followspot {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using enum SelfAimStatus::State;

/// Long enough for the light to have moved on.
constexpr Duration look_interval = 145ms;
/// The share of the evidence that each pair of frames displaces.
constexpr double forgetting = 0.025;

/// The alignments of the last seconds, as an information filter over the error: x and y in pixels, and milliseconds.
class ErrorEstimate {
public:
    void add(const Matrix3d& information, const Vector3d& weighted_error, Duration refresh) {
        // No pair is trusted further than this, since a stamp or a patch of floor may be wrong as a whole, and a
        // short exposure sees the same picture throughout a refresh.
        const Vector3d least_variances(0.25, 0.25, 0.5 + std::pow(to_ms(refresh), 2) / 24),
            prior_weights(0.01, 0.01, 0.005);
        const Matrix3d discount = (Matrix3d::Identity() + information * least_variances.asDiagonal()).inverse();
        information_ = (1 - forgetting) * information_ + discount * information;
        weighted_error_ = (1 - forgetting) * weighted_error_ + discount * weighted_error;
        const Matrix3d covariance = (information_ + Matrix3d(prior_weights.asDiagonal())).inverse();
        error_ = covariance * (weighted_error_ + prior_weights.cwiseProduct(error_));
        sigmas_ = covariance.diagonal().cwiseSqrt();
    }

    const Vector3d& error() const { return error_; }
    const Vector3d& sigmas() const { return sigmas_; }

private:
    Matrix3d information_ = Matrix3d::Zero();
    Vector3d weighted_error_ = Vector3d::Zero(), error_ = Vector3d::Zero(), sigmas_ = Vector3d::Zero();
};

/// Moves a correction only when it is clearly wrong, and then slowly and all the way. So noise moves nothing.
class Follower {
public:
    /// How far to move for a gap of this size. `most` is the speed limit.
    double step(double gap, double sigma, double dead_band, double most) {
        // The estimate lags behind a change, so it is followed for as long again as it remembers.
        constexpr int pairs_to_settle = static_cast<int>(2 / forgetting), pairs_to_believe = 8;
        constexpr double sure_sigmas = 3;
        wrong_for_ = gap > dead_band + sure_sigmas * sigma ? wrong_for_ + 1 : 0;
        pairs_left_ = wrong_for_ >= pairs_to_believe ? pairs_to_settle : std::max(0, pairs_left_ - 1);
        return pairs_left_ > 0 && sigma < std::max(dead_band, gap / sure_sigmas) ? std::min(gap, most) : 0;
    }

    bool is_moving() const { return pairs_left_ > 0; }
    bool has_doubts() const { return wrong_for_ > 0; }

private:
    int wrong_for_ = 0, pairs_left_ = 0;
};

Vec2 limited(Vec2 vector, double length) {
    return vector.length() > length ? vector * (length / vector.length()) : vector;
}

/// One camera that sees the output's light.
struct Watcher {
    FloorViewer viewer;
    Duration readout;
    std::optional<LitFrame> last;
    TimePoint last_look;
    std::optional<double> unseen_share;  ///< Nothing until it has had something to see.
    std::complex<double> phase_sum;
    double phase_count = 0;
};

}  // namespace

struct SelfAim::Parts {
    std::optional<Alignment> look(Watcher& watcher, const Frame& frame, const WorldState& world) const;
    void learn(Watcher& watcher, const Alignment& alignment);
    SelfAimStatus::State steer(const Watcher& watcher, AimCorrection& correction);
    double least_unseen_share() const;

    /// The error as far as it may be corrected.
    AimCorrection wanted() const {
        const double most_ms = to_ms(max_delay_correction);
        return {from_ms(std::clamp(estimate.error().z(), -most_ms, most_ms)),
                limited({estimate.error().x(), estimate.error().y()}, max_shift * output.width)};
    }

    std::size_t projector;
    Size output;
    Duration delay;
    std::shared_ptr<ProjectionHistory> projections;
    /// From the units of the error to those of an alignment.
    Vector3d to_aim{1.0 * aim_grid.width / output.width, 1.0 * aim_grid.height / output.height, 1};

    std::array<std::optional<Watcher>, max_cameras> watchers;
    TimePoint last_aligned, last_steered;
    ErrorEstimate estimate;
    Follower delay_follower, shift_follower;
};

std::optional<Alignment> SelfAim::Parts::look(Watcher& watcher, const Frame& frame, const WorldState& world) const {
    std::optional<LitFrame>& last = watcher.last;
    constexpr Duration reach = 2 * max_delay_correction, longest_gap = 1s;
    const TimePoint vblank = frame.exposure - delay;
    std::vector<ProjectionHistory::Sent> sent = projections->sent_between(vblank - reach, vblank + reach, projector);
    std::erase_if(sent, [](const ProjectionHistory::Sent& one) { return !one.picture.pixels; });
    std::optional<LitFrame> before = std::exchange(last, std::nullopt);
    if (sent.size() < 2) return std::nullopt;
    last.emplace(watcher.viewer.view(frame, world), std::move(sent), watcher.readout);
    if (!before || frame.exposure - before->view().exposure > longest_gap) return std::nullopt;
    const AimCorrection guess = wanted();
    return align_light(*before, *last,
                       to_aim.cwiseProduct(Vector3d(guess.shift_px.x, guess.shift_px.y, to_ms(delay + guess.delay))));
}

void SelfAim::Parts::learn(Watcher& watcher, const Alignment& alignment) {
    const LitFrame& last = watcher.last.value();
    const Vector3d no_error(0, 0, to_ms(delay));
    estimate.add(to_aim.asDiagonal() * alignment.information * to_aim.asDiagonal(),
                 to_aim.cwiseProduct(alignment.weighted_aim - alignment.information * no_error), last.refresh());
    watcher.phase_sum = (1 - forgetting) * watcher.phase_sum + std::polar(1.0, 2 * std::numbers::pi * last.phase());
    watcher.phase_count = (1 - forgetting) * watcher.phase_count + 1;
}

SelfAimStatus::State SelfAim::Parts::steer(const Watcher& watcher, AimCorrection& correction) {
    constexpr double dead_band_ms = 0.75, dead_band_px = 0.4, step_ms = 0.15, step_of_width = 7e-5;
    const AimCorrection goal = wanted();
    const Vector3d &error = estimate.error(), &sigmas = estimate.sigmas();
    // A camera that keeps step with the projector may see the same picture at any delay within one refresh.
    const double unknowable_ms =
        std::abs(watcher.phase_sum) / watcher.phase_count * to_ms(watcher.last.value().refresh()) / 2;
    const double gap_ms = to_ms(goal.delay - correction.delay);
    correction.delay += from_ms(std::copysign(
        delay_follower.step(std::abs(gap_ms), sigmas.z(), std::max(dead_band_ms, unknowable_ms), step_ms), gap_ms));
    const Vec2 gap = goal.shift_px - correction.shift_px;
    correction.shift_px =
        correction.shift_px + limited(gap, shift_follower.step(gap.length(), sigmas.head<2>().norm(), dead_band_px,
                                                               step_of_width * output.width));
    const bool is_short =
        (std::abs(error.z() - to_ms(goal.delay)) > dead_band_ms && std::abs(gap_ms) < dead_band_ms) ||
        ((Vec2{error.x(), error.y()} - goal.shift_px).length() > dead_band_px && gap.length() < dead_band_px);
    if (is_short) return at_limit;
    // A rim of light round a small object says too little to call anything right.
    constexpr double sure_ms = 1.5, sure_px = 0.75;
    if (sigmas.z() > sure_ms || sigmas.head<2>().norm() > sure_px) return waiting;
    if (delay_follower.is_moving() || shift_follower.is_moving()) return correcting;
    return delay_follower.has_doubts() || shift_follower.has_doubts() ? waiting : on_target;
}

/// An infrared camera must not make the output seem unseen while another sees it.
double SelfAim::Parts::least_unseen_share() const {
    std::optional<double> least;
    for (const std::optional<Watcher>& watcher : watchers) {
        if (watcher && watcher->unseen_share) least = std::min(least.value_or(1), *watcher->unseen_share);
    }
    return least.value_or(0);
}

SelfAim::SelfAim(const Calibration& calibration, Duration delay, std::shared_ptr<ProjectionHistory> projections,
                 std::size_t output, std::span<const std::optional<Calibration>> further_cameras)
    : parts_(std::make_unique<Parts>(Parts{output, calibration.projector.size, delay, std::move(projections)})) {
    const auto add = [&](std::size_t camera, const Calibration& own) {
        Calibration pair = calibration;
        pair.camera = own.camera;
        if (shares_view(pair)) parts_->watchers[camera] = Watcher{FloorViewer(pair, camera, output), own.readout};
    };
    add(0, calibration);
    for (std::size_t camera = 1; camera < further_cameras.size(); ++camera) {
        if (const std::optional<Calibration>& own = further_cameras[camera]) add(camera, *own);
    }
    if (std::ranges::none_of(parts_->watchers, &std::optional<Watcher>::has_value)) status_.state = blind;
}

SelfAim::~SelfAim() = default;

void SelfAim::watch(const Frame& frame, const WorldState& world, std::size_t camera) {
    constexpr Duration patience = 10s;
    constexpr double recent_pairs = 12, blind_share = 0.8, doubtful_share = 0.5;
    Parts& parts = *parts_;
    std::optional<Watcher>& watcher = parts.watchers[camera];
    if (!watcher || !picture_of(frame).pixels || abs(frame.exposure - watcher->last_look) < look_interval) return;
    watcher->last_look = frame.exposure;
    const Alignment alignment = parts.look(*watcher, frame, world).value_or(Alignment());
    const bool aligned = alignment.outcome == Alignment::Outcome::aligned;
    if (alignment.outcome != Alignment::Outcome::nothing_to_see)
        watcher->unseen_share = std::lerp(watcher->unseen_share.value_or(0), aligned ? 0 : 1, 1 / recent_pairs);
    const double unseen_share = parts.least_unseen_share();
    // Among many pairs that do not fit, one that does is chance.
    if (aligned && watcher->unseen_share < doubtful_share) {
        parts.last_aligned = frame.exposure;
        parts.learn(*watcher, alignment);
        // More cameras make it surer, but no faster.
        if (abs(frame.exposure - parts.last_steered) < look_interval) return;
        parts.last_steered = frame.exposure;
        status_.state = parts.steer(*watcher, status_.correction);
    } else if (unseen_share > blind_share) {
        status_.state = blind;
    } else if (frame.exposure - parts.last_aligned > patience) {
        status_.state = unseen_share < doubtful_share ? waiting : blind;
    }
}

}  // namespace followspot
