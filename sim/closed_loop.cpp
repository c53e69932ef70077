#include "sim/closed_loop.h"

#include "sim/stage_calibration.h"

namespace followspot {
namespace {

/// As a show has it: measured, not true. Lenses of the caller's own have never been measured.
Calibration known_calibration(const Stage& stage) {
    return stage.options().lenses ? stage.calibration() : stage_calibration(stage.options().scene);
}

EngineSetup staged_setup(const Settings& settings, const GlSystem& gl, const PerceptionContext& lighting) {
    EngineSetup setup = basic_setup(settings, gl);
    use_calibration(setup, settings, lighting);
    return setup;
}

}  // namespace

ClosedLoop::ClosedLoop(const Settings& settings, StageOptions stage, Notify notify)
    : stage_(std::move(stage), projections_, start),
      setup_(staged_setup(settings, *gl_, {known_calibration(stage_), projections_})),
      size_(settings.output_size.width > 0 ? settings.output_size : Projection::size),
      looks_({size_, std::move(notify)}),
      painter_(size_, looks_) {
    inference_.emplace(load_detectors(settings, {setup_.state.aim.calibration, projections_}), setup_.inference,
                       InferenceLinks{frames_, turns_, ring_, records_, [](Severity, const std::string&) {}});
}

void ClosedLoop::play(LookSet look_set) {
    look_set.class_names = status().model->names;
    looks_.load(std::move(look_set), now_);
    has_look_set_ = true;
}

Frame ClosedLoop::step() {
    now_ += from_seconds(1 / (setup_.render.rate_hz > 0 ? setup_.render.rate_hz : software_rate_hz));
    for (; exposure_ + stage_.options().camera_delay <= now_;
         exposure_ += from_seconds(1 / stage_.options().camera_hz)) {
        frames_.put(apply_view(setup_.view, stage_.camera_frame(exposure_)));
        while (inference_->step(now_)) {
        }
    }
    const TimePoint photon = now_ + setup_.state.light_delay;
    if (has_look_set_) looks_.step(now_);
    if (!content) painter_.draw(ring_.newest(), photon, setup_.state);
    Frame picture = content ? content(ring_.newest().tracks, photon) : painter_.read_picture();
    picture.exposure = photon;
    projections_->add(picture);
    return picture;
}

std::optional<Vec3> ClosedLoop::slip(const Frame& picture) const {
    const std::optional<Vec2> light = centre_of_light(picture);
    if (!light) return std::nullopt;
    const PinholeModel& projector = stage_.calibration().projector;
    const Vec3 truth = stage_.props_at(picture.exposure).at(0).centre;
    return projector.at_height({light->x * projector.size.width / picture.size.width,
                                light->y * projector.size.height / picture.size.height},
                               truth.z) -
           truth;
}

}  // namespace followspot
