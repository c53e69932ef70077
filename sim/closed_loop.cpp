#include "sim/closed_loop.h"

#include "engine/observer_table.h"
#include "sim/stage_calibration.h"

namespace followspot {
namespace {

/// As a show has it: measured, not true. Lenses of the caller's own have never been measured.
Calibration known_calibration(const Stage& stage) {
    return stage.options().lenses ? stage.calibration() : stage_calibration(stage.options().scene);
}

}  // namespace

ClosedLoop::ClosedLoop(const Settings& settings, StageOptions stage, Notify notify)
    : stage_(std::move(stage), projections_, start),
      calibrations_{known_calibration(stage_)},
      output_(output_setup({settings}, 0, calibrations_, {})),
      size_(settings.outputs.front().size.width > 0 ? settings.outputs.front().size : Projection::size),
      looks_({size_, std::move(notify)}),
      painter_(size_, looks_) {
    std::vector<std::unique_ptr<Observer>> observers;
    std::vector<ClassNames> names;
    for (ObserverRequest& request : observer_requests(settings, 0)) {
        request.projections = projections_;
        request.stepped = true;
        names.push_back(observers.emplace_back(observer_type(request.name).make(request))->status().class_names);
    }
    class_names_ = ClassTable(names).names();
    tracking_.emplace(std::move(observers), engine_options(settings, calibrations_), projections_,
                      [](Severity, const std::string&) {});
}

void ClosedLoop::play(LookSet look_set) {
    look_set.class_names = *class_names_;
    looks_.load(std::move(look_set), now_);
    has_look_set_ = true;
}

Frame ClosedLoop::step() {
    now_ += from_seconds(1 / (output_.render.rate_hz > 0 ? output_.render.rate_hz : software_rate_hz));
    for (; exposure_ + stage_.options().camera_delay <= now_;
         exposure_ += from_seconds(1 / stage_.options().camera_hz)) {
        tracking_->observe(stage_.camera_frame(exposure_), [this] { return now_; });
    }
    const TimePoint photon = now_ + output_.state.light_delay;
    if (has_look_set_) looks_.step(now_);
    if (!content) painter_.draw(tracking_->lit(), photon, output_.state);
    Frame picture = content ? content(world(), photon) : painter_.read_picture();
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
