#pragma once

#include "calibrate/procedures.h"
#include "sim/stage.h"

namespace followspot {

/// The simulated stage as a rig on a made-up clock, which moves on only as far as a procedure waits.
class SimRig final : public Rig {
public:
    /// The output has the true projector's size, and light lands `options.display_delay` after its vblank.
    explicit SimRig(StageOptions options, double refresh_hz = 60);

    /// Things that lie still on the stage, beside the scene's own.
    std::vector<StageObject> placed;

    const Calibration& truth() const { return stage_.calibration(); }
    Duration elapsed() const { return now_ - TimePoint(); }

    Size output_size() const override { return truth().projector.size; }
    TimePoint project(const Pattern& pattern) override;
    Frame next_frame() override;
    bool lock_exposure() override { return stage_.lock_exposure(true); }
    void idle(Duration time) override { now_ += time; }

private:
    StageOptions with_placed(StageOptions options);

    std::shared_ptr<ProjectionHistory> projections_ = std::make_shared<ProjectionHistory>();
    Stage stage_;
    Duration refresh_;
    TimePoint now_, exposure_;
    std::minstd_rand random_;
};

/// A level sheet, as for the raised pass or for clutter.
StageObject plain_board(Vec3 centre, Vec2 size_m);

/// Does on a cleared stage what a technician would: shows the rig a chessboard in several poses, and solves.
CalibrationResult calibrate_stage(StageOptions options);

}  // namespace followspot
