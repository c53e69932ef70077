#include "sim/closed_loop.h"

#include "engine/observer_table.h"
#include "engine/self_aim_thread.h"
#include "sim/stage_calibration.h"

namespace followspot {
namespace {

/// As a show has it: measured, not true. Lenses of the caller's own have never been measured.
Calibration known_calibration(const StageOptions& stage) {
    Calibration calibration = stage.lenses ? *stage.lenses : stage_calibration(stage.scene);
    calibration.readout = stage.exposure.readout;
    return calibration;
}

StageOptions with_projector_delay(StageOptions stage, const Settings& settings) {
    stage.display_delay += from_ms(settings.outputs.front().light_delay_ms);
    return stage;
}

}  // namespace

ClosedLoop::ClosedLoop(const Settings& settings, StageOptions stage, Notify notify)
    : exposure_(start + stage.camera_phase),
      stage_(with_projector_delay(std::move(stage), settings), projections_, start),
      calibrations_{known_calibration(stage_.options())},
      output_(output_setup({settings}, 0, calibrations_, {})),
      size_(settings.outputs.front().size.width > 0 ? settings.outputs.front().size : Projection::size),
      looks_({size_, std::move(notify)}),
      painter_(size_, looks_),
      options_(engine_options(settings, calibrations_)) {
    std::vector<std::unique_ptr<Observer>> observers;
    std::vector<ClassNames> names;
    for (ObserverRequest& request : observer_requests(settings, 0)) {
        request.projections = projections_;
        request.stepped = true;
        names.push_back(observers.emplace_back(observer_type(request.name).make(request))->status().class_names);
    }
    class_names_ = ClassTable(names).names();
    tracking_.emplace(std::move(observers), options_, projections_, [](Severity, const std::string&) {});
    if (settings.outputs.front().self_aim) self_aim_.emplace(calibrations_.front().value(), set_delay_, projections_);
}

void ClosedLoop::play(LookSet look_set) {
    look_set.class_names = *class_names_;
    looks_.load(std::move(look_set), now_);
    has_look_set_ = true;
}

Duration ClosedLoop::period() const {
    return from_seconds(1 / (output_.render.rate_hz > 0 ? output_.render.rate_hz : software_rate_hz));
}

void ClosedLoop::observe(Frame frame) {
    frame.exposure = stamps_.smooth(frame.exposure);
    tracking_->observe(frame, [this] { return now_; });
    if (!self_aim_) return;
    const AimCorrection before = self_aim_->status().correction;
    self_aim_->watch(tracking_->tracking().frames().front(), world());
    if (self_aim_->status().correction == before) return;
    TrackingOptions tracking = options_.tracking;
    output_.state.light_delay = set_delay_;
    Venue venue = *tracking.venue;
    apply_correction(self_aim_->status().correction, output_.state, venue.projectors.front());
    tracking.venue = std::make_shared<const Venue>(std::move(venue));
    tracking_->configure(tracking);
}

Frame ClosedLoop::step() {
    now_ += period();
    for (; exposure_ + std::max(stage_.options().camera_delay, stage_.shutter_tail()) <= now_;
         exposure_ += stage_.camera_period()) {
        if (!stage_.drops_frame()) observe(stage_.camera_frame(exposure_));
    }
    const Duration delay = output_.state.light_delay;
    const TimePoint photon = now_ + delay + period() / 2;
    if (has_look_set_) looks_.step(now_);
    if (!content) painter_.draw(tracking_->lit(), photon, output_.state);
    Frame picture = content ? content(world(), photon) : painter_.read_picture();
    picture.exposure = now_ + delay;
    projections_->add(picture, delay);
    picture.exposure = now_ + stage_.options().display_delay + period() / 2;
    return picture;
}

Vec3 ClosedLoop::slip_at(const Frame& picture, Vec2 light, TimePoint time) const {
    const Vec3 truth = stage_.props_at(time).at(0).centre;
    return stage_.calibration().projector.resized(picture.size).at_height(light, truth.z) - truth;
}

std::optional<Vec3> ClosedLoop::slip(const Frame& picture) const {
    const std::optional<Vec2> light = centre_of_light(picture);
    return light ? std::optional(slip_at(picture, *light, picture.exposure)) : std::nullopt;
}

std::optional<double> ClosedLoop::mean_slip_m(const Frame& picture) const {
    constexpr int moments = 8;
    const std::optional<Vec2> light = centre_of_light(picture);
    if (!light) return std::nullopt;
    double sum = 0;
    for (int i = 0; i < moments; ++i)
        sum += slip_at(picture, *light, picture.exposure + scaled(period(), (i + 0.5) / moments - 0.5)).length();
    return sum / moments;
}

double ClosedLoop::aim_error_px() const {
    constexpr int steps = 16;
    const Calibration& truth = stage_.calibration();
    const Venue& venue = *world().venue;
    double squares = 0;
    for (int row = 0; row < steps; ++row) {
        for (int column = 0; column < steps; ++column) {
            const Vec2 lit =
                Vec2{(column + 0.5) * truth.projector.size.width, (row + 0.5) * truth.projector.size.height} *
                (1.0 / steps);
            const Vec2 seen = transfer(truth.projector, truth.camera, lit, truth.own_surface());
            const Vec2 aimed =
                transfer(venue.cameras.front().lens, venue.projectors.front(), seen, truth.own_surface());
            squares += std::pow((aimed - lit).length(), 2);
        }
    }
    return std::sqrt(squares) / steps;
}

}  // namespace followspot
