#pragma once

#include "media/source.h"
#include "sim/sim_camera.h"
#include "world/calibration.h"
#include "world/projections.h"

namespace followspot {

struct StageOptions {
    Scene scene;
    double camera_hz = 60;
    Duration camera_delay = 32ms;  ///< From exposure until the frame arrives.
    bool infrared = false;         ///< The camera is mono, and blind to the projector.
    Exposure exposure;
    Duration display_delay{};              ///< From vblank until the light lands. It stays until the next frame's does.
    double dropped_share = 0;              ///< Of the camera's frames.
    std::optional<Calibration> lenses;     ///< In place of those of the scene's mounting.
    Duration camera_phase{};               ///< Of its first exposure. At the projector's rate it keeps that phase.
    Duration stamp_lag{};                  ///< After the exposure. Many drivers stamp a frame when its transfer ends.
    Duration stamp_jitter{};               ///< A standard deviation.
    double late_share = 0;                 ///< Of a `SimRig`'s patterns, which are shown a refresh later than it says.
    std::vector<PinholeModel> projectors;  ///< By output, if there are several. One with no size gives no light.
    Vec2 bump_px;                          ///< The projector has been turned by this much since it was calibrated.
};

Calibration true_lenses(const Scene& scene);

/// A floor with props, under a projector with a camera beside it. Times are those of whatever clock the caller keeps.
class Stage {
public:
    /// `projections` are the frames that the renderer drew. The scene starts at `start`.
    Stage(StageOptions options, std::shared_ptr<ProjectionHistory> projections, TimePoint start);

    /// The true lenses.
    const Calibration& calibration() const { return calibration_; }
    const StageOptions& options() const { return options_; }

    /// The truth. It is for scoring, and never for the engine.
    std::vector<StageObject> props_at(TimePoint time) const {
        return options_.scene.props_at(to_seconds(time - start_));
    }

    /// Several of the sensor's periods, if the exposure has grown longer than one.
    Duration camera_period() const;
    /// From the middle of a frame's exposure until its last row closes.
    Duration shutter_tail() const { return (camera_.exposure_time() + options_.exposure.readout) / 2; }
    bool drops_frame() { return std::bernoulli_distribution(options_.dropped_share)(random_); }

    /// Any thread.
    bool lock_exposure(bool locked) { return camera_.lock_gain(locked); }

    /// The frame has the stamp that the camera gives it.
    Frame camera_frame(TimePoint exposure);
    Frame audience_view(TimePoint time);

private:
    SimCamera make_camera(const PinholeModel& lens, const Exposure& exposure) const;
    std::vector<Lighting> lighting(TimePoint time, Duration reach) const;

    StageOptions options_;
    std::shared_ptr<ProjectionHistory> projections_;
    TimePoint start_;
    Calibration calibration_;
    SimCamera camera_;
    std::optional<SimCamera> audience_;
    std::minstd_rand random_;
};

/// The stage's camera in real time. With `show_audience` its status carries the audience's view.
std::unique_ptr<Source> stage_source(std::unique_ptr<Stage> stage, bool show_audience);

}  // namespace followspot
