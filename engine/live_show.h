#pragma once

#include "engine/engine_rig.h"
#include "engine/show_control.h"

namespace followspot {

struct LiveOptions : ControlOptions {
    /// Makes the GL system, at the start and whenever the settings of the output change.
    std::function<std::unique_ptr<GlSystem>(const Settings&)> make_gl;
    TelemetryOptions telemetry;
};

/// A running show whose every setting can be changed: the engine, and the control thread that steers it. The console,
/// the kiosk and headless runs all drive one. Main thread only, but where it says otherwise. If the main thread hangs,
/// the show and its inputs carry on.
class LiveShow {
public:
    /// Throws one line for what is wrong.
    LiveShow(const Show& show, LiveOptions options, Notify notify);
    LiveShow(const LiveShow&) = delete;
    LiveShow& operator=(const LiveShow&) = delete;
    ~LiveShow();

    /// Any thread. Returns once the control thread has carried it out, and throws if it was wrong. What has to be
    /// opened or loaded follows later; if that fails there is a warning, and the old part runs on.
    void execute(Command command);

    /// Any thread.
    std::shared_ptr<const ControlStatus> control() const { return status_.copy(); }
    Show show() const { return control()->show(); }

    /// Handles the windows' events, and restarts the outputs when they are due. Call it about a hundred times a
    /// second. False once the run has had its length or the window has been closed.
    bool poll();

    /// Its outputs last until the next `poll`, and there may be none.
    Engine& engine() { return engine_; }
    GlSystem& gl() { return *gl_; }

    /// As the first output has loaded them.
    std::vector<Parameter> shader_inputs(const std::string& file) const { return control_->shader_inputs(file); }

    /// These do nothing for an output that is not open. While one shows a pattern, the others are dark.
    void set_overlay(const Frame& picture, std::size_t output = 0);
    void show_pattern(const Pattern& pattern, std::size_t output = 0);

    /// The newest copy of an output; it has no pixels without `previews`.
    Frame output_picture(std::size_t output = 0) const { return engine_.projections()->at(TimePoint::max(), output); }

    /// For another thread to calibrate with. The outputs are not restarted while it lives, and it must go before this
    /// does. `progress` is called on that thread, also while it waits, and may throw to cancel. While one lives, that
    /// thread may make more.
    std::unique_ptr<Rig> make_rig(RigProgress progress = {}, std::size_t camera = 0, std::size_t output = 0);

    /// Ends the show, after which the engine's status is final. Returns each output's last frame.
    std::vector<Frame> stop();

    /// After `stop`. False if something is still being loaded after this long. The destructor would wait for it.
    bool cancel_loading(Duration patience) { return control_->cancel_loading(patience); }

private:
    void step();
    void publish_status();
    void restart_outputs(const Settings& settings);

    LiveOptions options_;
    Notify notify_;
    std::unique_ptr<GlSystem> gl_;
    Engine engine_;

    std::mutex control_mutex_;  ///< The main thread takes it only to restart the outputs.
    std::optional<ShowControl> control_;
    Guarded<std::shared_ptr<const ControlStatus>> status_;
    std::atomic<bool> display_away_ = false;
    std::string last_failure_;
    Duration patience_{};
    std::shared_ptr<int> rigs_ = std::make_shared<int>();

    std::mutex queue_mutex_;
    std::condition_variable queued_;
    std::vector<std::pair<Command, std::promise<void>>> queue_;
    std::optional<Worker> thread_;
};

}  // namespace followspot
