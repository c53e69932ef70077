#pragma once

#include "calibrate/self_aim.h"
#include "core/stamp_smoother.h"
#include "engine/setup.h"
#include "engine/stepped_tracking.h"
#include "sim/stage_simulator.h"

namespace followspot {

/// The simulated stage and the engine's parts, stepped in order by one thread on a made-up clock, so that a run is
/// the same on any machine. Inference takes no time; its delay belongs in the camera's.
class ClosedLoop {
public:
    /// The picture is small unless the settings give its size. The projector's true delay is `output.delay_ms` and
    /// the stage's `display_delay` together, while the engine believes in `output.delay_ms` and `output.trim_ms`.
    ClosedLoop(const Settings& settings, StageOptions stage, Notify notify = {});

    /// Changes the looks, which are the built-in ones at first, and waits until they have loaded.
    void play(LookSet look_set);

    /// The cast list, and who is who.
    Casting& casting() { return tracking_->casting(); }

    Master& master() { return output_.state.master; }

    /// Replaces the renderer's picture, for trying other content.
    std::function<Frame(const WorldState& world, TimePoint photon)> content;

    /// Delivers the camera frames that are due, and draws one projector frame, whose `exposure` is the middle of
    /// the time for which it truly lights the stage.
    Frame step();

    Duration elapsed() const { return now_ - start; }
    Stage& stage() { return stage_; }
    const WorldState& world() const { return *tracking_->lit().world; }
    std::uint32_t tracks_seen() const { return tracking_->tracking().tracks_seen(); }

    /// From the middle of all the light in a picture to the first prop, at the prop's height. Nothing if it is dark.
    std::optional<Vec3> slip(const Frame& picture) const;

    /// The mean length of that while the picture is lit and the prop moves on.
    std::optional<double> mean_slip_m(const Frame& picture) const;

    SelfAimStatus self_aim() const { return self_aim_ ? self_aim_->status() : SelfAimStatus(); }

    /// What the engine believes, less the truth.
    Duration delay_error() const { return output_.state.light_delay - stage_.options().display_delay; }
    /// RMS in projector pixels, over the picture at the props' height.
    double aim_error_px() const;

private:
    Duration period() const;
    void observe(Frame frame);
    Vec3 slip_at(const Frame& picture, Vec2 light, TimePoint time) const;

    static constexpr TimePoint start = TimePoint() + 1h;

    TimePoint now_ = start, exposure_;
    std::shared_ptr<ProjectionHistory> projections_ = std::make_shared<ProjectionHistory>();
    Stage stage_;
    std::unique_ptr<GlSystem> gl_ = make_headless_gl();
    Calibrations calibrations_;
    OutputSetup output_;
    std::unique_ptr<GlContext> context_ = gl_->make_hidden_context();
    CurrentContext current_{*context_};
    Size size_;
    LookLoader looks_;
    bool has_look_set_ = false;
    Painter painter_;
    ClassNames class_names_;
    EngineOptions options_;
    Duration set_delay_ = output_.state.light_delay;
    StampSmoother stamps_;
    std::optional<SteppedTracking> tracking_;
    std::optional<SelfAim> self_aim_;
};

}  // namespace followspot
