#pragma once

#include "calibrate/self_aim.h"
#include "engine/engine.h"

namespace followspot {

/// Adds a correction to what an output is told, and to its lens in the venue.
void apply_correction(const AimCorrection& correction, RenderState& state, PinholeModel& projector);

/// What one output's self-aim starts from.
struct SelfAimSetup {
    bool on = false;
    const std::optional<Calibration>& calibration;
    std::span<const std::optional<Calibration>> further_cameras;  ///< By camera.
    Box area{0, 0, 1, 1};                                         ///< That it shows of the calibration's picture.
    Duration delay{};
};

/// Runs self-aim for every output, beside the tracking and never in its way. Any thread may call it.
class SelfAimThread {
public:
    SelfAimThread(std::shared_ptr<ProjectionHistory> projections, const TrackingThread& tracking);

    /// Returns the correction to use. That starts again from nothing when any of the setup changes.
    AimCorrection configure(std::size_t output, const SelfAimSetup& setup);

    /// Forgets any further ones.
    void keep_outputs(std::size_t count);

    /// A correction is no longer the one that `configure` returned.
    bool has_news() const;

    SelfAimStatus status(std::size_t output) const { return outputs_[output].copy().status; }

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
    std::array<Guarded<Shared>, max_outputs> outputs_;
    Worker thread_;
};

}  // namespace followspot
