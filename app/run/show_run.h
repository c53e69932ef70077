#pragma once

#include "app/run/run_options.h"
#include "engine/live_show.h"
#include "show/show_document.h"

namespace followspot {

/// A show as the command line runs it, with the console, as a kiosk or headless: from the checks before its start
/// to its report. Main thread only.
class ShowRun {
public:
    /// `adjust` may change how the show is run. Throws one line for what is wrong.
    ShowRun(const Show& show, RunOptions options, Notify notify, const std::function<void(LiveOptions&)>& adjust = {});
    ShowRun(const ShowRun&) = delete;
    ShowRun& operator=(const ShowRun&) = delete;
    ~ShowRun();

    LiveShow& live() { return *live_; }

    /// Call it about a hundred times a second. False once the show should end, also after SIGINT or SIGTERM.
    bool step();

    /// Runs `work` on another thread, and steps the show and tells of its progress meanwhile. Throws what it throws, or
    /// if the show was ended.
    void with_rig(const std::function<void(Rig&)>& work);

    /// The run so far, as JSON.
    std::string report();

    /// Ends the show, says how it went, and writes the report and the snapshot. If a model is still loading, it
    /// then ends the program.
    void finish();

private:
    void start_recording(LiveOptions& how);

    RunOptions options_;
    Notify notify_;
    std::optional<Recording> recording_;
    std::optional<LiveShow> live_;
};

}  // namespace followspot
