#include "engine/self_aim_thread.h"

#include <thread>
#include <utility>

#include "show/calibration_file.h"

namespace followspot {

void apply_correction(const AimCorrection& correction, RenderState& state, TrackingOptions& tracking) {
    state.light_delay += correction.delay;
    // Not through the calibration, which also decides the camera's crop: a new crop would end every track.
    Venue venue = *tracking.venue;
    venue.projectors.front().centre = venue.projectors.front().centre + correction.shift_px;
    tracking.venue = std::make_shared<const Venue>(std::move(venue));
}

SelfAimThread::SelfAimThread(std::shared_ptr<ProjectionHistory> projections, const TrackingThread& tracking)
    : projections_(std::move(projections)), tracking_(tracking), thread_("self-aim", [this] { step(); }) {}

AimCorrection SelfAimThread::configure(bool on, const std::optional<Calibration>& calibration, Duration delay) {
    using enum SelfAimStatus::State;
    const std::string key = on ? text(delay.count(), calibration ? calibration_text(*calibration) : "") : "";
    AimCorrection correction;
    shared_.with([&](Shared& shared) {
        if (shared.key != key) {
            shared = {key, on && calibration ? std::make_shared<SelfAim>(*calibration, delay, projections_) : nullptr};
            if (on) shared.status.state = calibration ? waiting : uncalibrated;
        }
        correction = shared.returned = shared.status.correction;
    });
    return correction;
}

bool SelfAimThread::has_news() const {
    const Shared shared = shared_.copy();
    return shared.status.correction != shared.returned;
}

void SelfAimThread::step() {
    std::this_thread::sleep_for(20ms);
    const std::shared_ptr<SelfAim> aim = shared_.copy().aim;
    if (!aim) return;
    const TrackingThread::Report tracked = tracking_.report();
    if (tracked.frames.empty()) return;
    aim->watch(tracked.frames.front(), *tracked.world);
    shared_.with([&](Shared& shared) {
        if (shared.aim == aim) shared.status = aim->status();
    });
}

}  // namespace followspot
