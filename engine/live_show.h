#pragma once

#include "engine/engine_rig.h"
#include "show/show.h"

namespace followspot {

struct LiveOptions {
    /// Makes the GL system, at the start and whenever the settings of the output change.
    std::function<std::unique_ptr<GlSystem>(const Settings&)> make_gl;
    TelemetryOptions recording;
    bool previews = false;  ///< Keep copies of the output, and the audience's view of the simulated stage.
    bool patient = false;   ///< Wait for a source that cannot be opened at the start, in place of failing.
    /// Wraps each source that is opened, as a recording does.
    std::function<std::unique_ptr<Source>(std::unique_ptr<Source>)> wrap_source;
};

/// Called on the inference thread with each new set of tracks, how they are aimed, and the model's class names.
using TrackListener = std::function<void(const TrackSet&, const Aim&, std::span<const std::string> names)>;

/// A running show whose every setting can be changed. The console, the kiosk and headless runs all drive one.
/// Main thread only.
class LiveShow {
public:
    /// Throws one line for what is wrong.
    LiveShow(Show show, LiveOptions options, Notify notify);
    LiveShow(const LiveShow&) = delete;
    LiveShow& operator=(const LiveShow&) = delete;
    ~LiveShow();

    const Show& show() const;

    /// Changes only what differs. What cannot be loaded gives a warning, and the old part runs on.
    /// Another display, size or rate restarts the engine; it throws only if even the old output cannot be had again.
    void apply(const Show& show);

    /// Call it about a hundred times a second. False once the run has had its length or the window has been closed.
    bool poll();

    /// Until the next `apply`.
    Engine& engine();
    GlSystem& gl();

    /// The calibration in use and the prediction.
    Aim aim() const;
    Duration light_delay() const;

    /// As the show's file has it, whether or not it is in use.
    const std::optional<Calibration>& stored_calibration() const;

    /// Why the show's calibration is not in use; empty if it is, or if there is none.
    const std::string& calibration_problem() const;

    /// Aims through this in place of the show's calibration, until it is given nothing.
    void try_calibration(const std::optional<Calibration>& calibration);

    /// Lights only this object, and finds it again if it returns under a new identity. Zero lights all.
    void lock_to(std::uint32_t id);
    std::uint32_t locked() const;

    void listen_to_tracks(TrackListener listener);

    /// The newest copy of the output; it has no pixels without `previews`.
    Frame output_picture() const;

    /// For another thread to calibrate with. The engine is not restarted while it lives, and it must go before this
    /// does. `progress` is called on that thread, also while it waits, and may throw to cancel.
    std::unique_ptr<Rig> make_rig(RigProgress progress = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace followspot
