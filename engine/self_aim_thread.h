#pragma once

#include "calibrate/self_aim.h"
#include "engine/engine.h"

namespace followspot {

/// Adds a correction to what the first output and the tracking are to be told.
void apply_correction(const AimCorrection& correction, RenderState& state, TrackingOptions& tracking);

/// Runs self-aim for the first camera and output, beside the tracking and never in its way. Any thread may call it.
class SelfAimThread {
public:
    SelfAimThread(std::shared_ptr<ProjectionHistory> projections, const TrackingThread& tracking);

    /// Returns the correction to use. That starts again from nothing when any of these changes.
    AimCorrection configure(bool on, const std::optional<Calibration>& calibration, Duration delay);

    /// The correction is no longer the one that `configure` returned.
    bool has_news() const;

    SelfAimStatus status() const { return shared_.copy().status; }

private:
    struct Shared {
        std::string key;
        std::shared_ptr<SelfAim> aim;
        SelfAimStatus status;
        AimCorrection returned;
    };

    void step();

    std::shared_ptr<ProjectionHistory> projections_;
    const TrackingThread& tracking_;
    Guarded<Shared> shared_;
    Worker thread_;
};

}  // namespace followspot
