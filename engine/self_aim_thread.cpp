#include "engine/self_aim_thread.h"

#include <thread>
#include <utility>

#include "show/calibration_file.h"
#include "world/blend.h"

namespace followspot {
namespace {

std::string key_of(const SelfAimSetup& setup) {
    if (!setup.on) return "";
    std::string key =
        text(setup.delay.count(), ' ', setup.area.x0, ' ', setup.area.y0, ' ', setup.area.x1, ' ', setup.area.y1);
    if (setup.calibration) key += calibration_text(*setup.calibration);
    for (const std::optional<Calibration>& camera : setup.further_cameras)
        key += camera ? calibration_text(*camera) : "\n";
    return key;
}

}  // namespace

void apply_correction(const AimCorrection& correction, RenderState& state, PinholeModel& projector) {
    state.light_delay += correction.delay;
    // Not through the calibration, which also decides the camera's crop: a new crop would end every track.
    projector.centre = projector.centre + correction.shift_px;
}

SelfAimThread::SelfAimThread(std::shared_ptr<ProjectionHistory> projections, const TrackingThread& tracking)
    : projections_(std::move(projections)), tracking_(tracking), thread_("self-aim", [this] { step(); }) {}

AimCorrection SelfAimThread::configure(std::size_t output, const SelfAimSetup& setup) {
    using enum SelfAimStatus::State;
    const std::string key = key_of(setup);
    return outputs_[output].with([&](Shared& shared) {
        if (shared.key != key) {
            shared = {key};
            if (setup.on) shared.status.state = setup.calibration ? waiting : uncalibrated;
            if (setup.on && setup.calibration) {
                Calibration own = *setup.calibration;
                own.projector = cropped(own.projector, setup.area);
                shared.aim = std::make_shared<SelfAim>(own, setup.delay, projections_, output, setup.further_cameras);
            }
        }
        return shared.returned = shared.status.correction;
    });
}

void SelfAimThread::keep_outputs(std::size_t count) {
    for (Guarded<Shared>& output : std::span(outputs_).subspan(count)) output.with([](Shared& shared) { shared = {}; });
}

bool SelfAimThread::has_news() const {
    return std::ranges::any_of(outputs_, [](const Guarded<Shared>& output) {
        const Shared shared = output.copy();
        return shared.status.correction != shared.returned;
    });
}

void SelfAimThread::step() {
    std::this_thread::sleep_for(20ms);
    for (Guarded<Shared>& output : outputs_) {
        const std::shared_ptr<SelfAim> aim = output.copy().aim;
        if (!aim) continue;
        const TrackingThread::Report tracked = tracking_.report();
        for (std::size_t camera = 0; camera < tracked.frames.size(); ++camera)
            aim->watch(tracked.frames[camera], *tracked.world, camera);
        output.with([&](Shared& shared) {
            if (shared.aim == aim) shared.status = aim->status();
        });
    }
}

}  // namespace followspot
