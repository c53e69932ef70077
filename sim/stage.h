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
    Duration display_delay{};           ///< Light lands this much later than the renderer believes.
    double dropped_share = 0;           ///< Of the camera's frames.
    std::optional<Calibration> lenses;  ///< In place of those of the scene's mounting.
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

    /// A little off the nominal one, since no real camera keeps step with a projector.
    Duration camera_period() const { return from_seconds(1.007 / options_.camera_hz); }
    bool drops_frame() { return std::bernoulli_distribution(options_.dropped_share)(random_); }

    /// Any thread.
    bool lock_exposure(bool locked) { return camera_.lock_gain(locked); }

    Frame camera_frame(TimePoint exposure);
    Frame audience_view(TimePoint time);

private:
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
