#pragma once

#include "engine/setup.h"
#include "engine/stepped_tracking.h"
#include "sim/stage_simulator.h"

namespace followspot {

/// The simulated stage and the engine's parts, stepped in order by one thread on a made-up clock, so that a run is
/// the same on any machine. Inference takes no time; its delay belongs in the camera's.
class ClosedLoop {
public:
    /// The picture is small unless the settings give its size.
    ClosedLoop(const Settings& settings, StageOptions stage, Notify notify = {});

    /// Changes the looks, which are the built-in ones at first, and waits until they have loaded.
    void play(LookSet look_set);

    /// The cast list, and who is who.
    Casting& casting() { return tracking_->casting(); }

    Master& master() { return output_.state.master; }

    /// Replaces the renderer's picture, for trying other content.
    std::function<Frame(const WorldState& world, TimePoint photon)> content;

    /// Delivers the camera frames that are due, and draws one projector frame, whose `exposure` is its photon time.
    Frame step();

    Duration elapsed() const { return now_ - start; }
    Stage& stage() { return stage_; }
    const WorldState& world() const { return *tracking_->lit().world; }
    std::uint32_t tracks_seen() const { return tracking_->tracking().tracks_seen(); }

    /// From the middle of all the light in a picture to the first prop, at the prop's height. Nothing if it is dark.
    std::optional<Vec3> slip(const Frame& picture) const;

private:
    static constexpr TimePoint start = TimePoint() + 1h;

    TimePoint now_ = start, exposure_ = start;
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
    std::optional<SteppedTracking> tracking_;
};

}  // namespace followspot
