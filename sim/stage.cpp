#include "sim/stage.h"

#include <thread>
#include <utility>

#include "calibrate/fitting.h"
#include "core/stamp_smoother.h"
#include "sim/venue_scene.h"

namespace followspot {
namespace {

Exposure camera_exposure(const StageOptions& options) {
    Exposure exposure = options.exposure;
    exposure.mono = exposure.mono || options.infrared;
    return exposure;
}

Calibration bumped_lenses(const StageOptions& options) {
    Calibration lenses = options.lenses.value_or(true_lenses(options.scene));
    const PinholeModel& projector = lenses.projector;
    if (options.bump_px != Vec2())
        lenses.projector = rotated(projector, projector.down * (options.bump_px.x / projector.focal.x) -
                                                  projector.right * (options.bump_px.y / projector.focal.y));
    return lenses;
}

class StageSource final : public Source {
public:
    StageSource(std::unique_ptr<Stage> stage, bool show_audience)
        : stage_(std::move(stage)), show_audience_(show_audience) {}

    std::optional<Frame> next() override {
        constexpr Duration audience_interval = 45ms;
        const StageOptions& options = stage_->options();
        const Duration period = stage_->camera_period();
        // A slow machine skips exposures, as a camera drops frames.
        const Duration interval = period * std::max<long>(1, (Clock::now() - exposure_) / period);
        exposure_ += interval;
        std::this_thread::sleep_until(exposure_ + stage_->shutter_tail());
        Frame frame = stage_->camera_frame(exposure_);
        frame.exposure = stamps_.smooth(frame.exposure);
        if (show_audience_ && exposure_ >= status_.copy().audience.exposure + audience_interval) {
            const Frame view = stage_->audience_view(exposure_);
            status_.with([&](SourceStatus& status) { status.audience = view; });
        }
        mean_interval_ += (interval - mean_interval_) / 16;
        status_.with([&](SourceStatus& status) { status.fps = 1 / to_seconds(mean_interval_); });
        // The delay may be longer than the period, so frames wait in line.
        waiting_.push_back(std::move(frame));
        if (waiting_.front().exposure + options.camera_delay > exposure_ + period) return std::nullopt;
        std::this_thread::sleep_until(waiting_.front().exposure + options.camera_delay);
        frame = std::move(waiting_.front());
        waiting_.pop_front();
        if (stage_->drops_frame()) return std::nullopt;
        return frame;
    }

    SourceStatus status() const override { return status_.copy(); }
    bool lock_exposure(bool locked) override { return stage_->lock_exposure(locked); }

private:
    std::unique_ptr<Stage> stage_;
    bool show_audience_;
    TimePoint exposure_ = Clock::now();
    Duration mean_interval_ = from_seconds(1 / stage_->options().camera_hz);
    StampSmoother stamps_;
    std::deque<Frame> waiting_;
    Guarded<SourceStatus> status_;
};

}  // namespace

/// Over the table a camera pixel is two millimetres of a prop.
Calibration true_lenses(const Scene& scene) {
    if (scene.mounting == Mounting::venue) return {venue_camera(0, 1), venue_projector(0, 1), scene.height_m};
    const double height_m = scene.mounting == Mounting::hall ? 9 : 2.5;
    Calibration rig{.camera = {.size = {640, 480},
                               .focal = {1125, 1125},
                               .centre = {323, 236},
                               .k1 = -0.18,
                               .k2 = 0.1,
                               .p1 = 0.001,
                               .position = {-0.04, 0, height_m}},
                    .projector = {.size = {1024, 768},
                                  .focal = {1650, 1650},
                                  .centre = {512, 384},
                                  .position = {0.04, 0.03, height_m}},
                    .height_m = scene.height_m};
    rig.camera.aim_at({0, 0, 0});
    rig.projector.aim_at({0, 0, 0});
    if (scene.mounting != Mounting::front) return rig;
    rig.camera.focal = {700, 700};
    rig.camera.position = {-0.5, 0, 3};
    rig.camera.aim_at({0, 6, 0.4}, {0, 0, 1});
    // Its lens is shifted, as a real one's is.
    rig.projector.focal = {1100, 1100};
    rig.projector.centre.y = 150;
    rig.projector.position = {0.5, 0, 3};
    rig.projector.aim_at({0, 6, 1.7}, {0, 0, 1});
    return rig;
}

Stage::Stage(StageOptions options, std::shared_ptr<ProjectionHistory> projections, TimePoint start)
    : options_(std::move(options)),
      projections_(std::move(projections)),
      start_(start),
      calibration_(bumped_lenses(options_)),
      camera_(make_camera(calibration_.camera, camera_exposure(options_))) {}

SimCamera Stage::make_camera(const PinholeModel& lens, const Exposure& exposure) const {
    const std::vector<PinholeModel>& projectors = options_.projectors;
    SimCamera camera(lens, projectors.empty() ? calibration_.projector : projectors.front(), exposure);
    for (std::size_t output = 1; output < projectors.size(); ++output) {
        if (projectors[output].size.width > 0) camera.add_projector(projectors[output], output);
    }
    return camera;
}

Duration Stage::camera_period() const {
    const Duration period = from_seconds(1 / options_.camera_hz);
    return period * (1 + std::max(camera_.exposure_time() - 1us, Duration::zero()) / period);
}

std::vector<Lighting> Stage::lighting(TimePoint time, Duration reach) const {
    const TimePoint vblank = time - options_.display_delay;
    std::vector<Lighting> pictures;
    for (std::size_t output = 0; output < std::max<std::size_t>(options_.projectors.size(), 1); ++output) {
        for (ProjectionHistory::Sent& sent : projections_->sent_between(vblank - reach, vblank + reach, output))
            pictures.push_back({std::move(sent.picture), sent.vblank - vblank, output});
    }
    return pictures;
}

Frame Stage::camera_frame(TimePoint exposure) {
    Frame frame = camera_.shoot([&](Duration after) { return props_at(exposure + after); },
                                options_.infrared ? std::vector<Lighting>() : lighting(exposure, shutter_tail()));
    Duration lag = options_.stamp_lag;
    if (options_.stamp_jitter > Duration::zero())
        lag += scaled(options_.stamp_jitter, std::clamp(std::normal_distribution()(random_), -3.0, 3.0));
    frame.exposure = exposure + std::min(lag, options_.camera_delay);
    return frame;
}

Frame Stage::audience_view(TimePoint time) {
    if (!audience_) {
        const double distance = calibration_.camera.position.z;
        PinholeModel seat{.size = {560, 350},
                          .focal = {760, 760},
                          .centre = {280, 175},
                          .position = {0, -0.56 * distance, 0.56 * distance}};
        seat.aim_at({0, 0, 0.7 * options_.scene.height_m});
        if (options_.scene.mounting == Mounting::front) {
            seat.position = {1, -2, 2.4};
            seat.aim_at({0, 6, 0.4}, {0, 0, 1});
        }
        if (options_.scene.mounting == Mounting::venue) {
            seat.position = {0, -13, 8};
            seat.aim_at({0, 0, 0.3}, {0, 0, 1});
        }
        // The eye takes a dim room for darker than a camera does.
        audience_ = make_camera(seat, {.ambient = 0.07, .gain = 1.2, .noise = 0});
    }
    Frame frame = audience_->shoot([&](Duration) { return props_at(time); }, lighting(time, {}));
    frame.exposure = time;
    return frame;
}

std::unique_ptr<Source> stage_source(std::unique_ptr<Stage> stage, bool show_audience) {
    return std::make_unique<StageSource>(std::move(stage), show_audience);
}

}  // namespace followspot
