#pragma once

#include <future>

#include "app/engine/recorder.h"
#include "app/engine/worker.h"
#include "core/source.h"
#include "core/view.h"
#include "detect/inference_loop.h"
#include "render/render_loop.h"

namespace followspot {

struct EngineSetup {
    std::unique_ptr<Source> source;
    std::optional<Detectors> detectors;  ///< Without them the engine only draws.
    View view;
    InferenceOptions inference;
    std::shared_ptr<ProjectionHistory> projections;  ///< Is kept up to date, if it is set.
    int cuda_device = 0;
    bool governed = true;
    RenderOptions render;
    RecorderOptions recording;
};

struct EngineStatus {
    SourceStatus source;
    InferenceStatus inference;
    RunStatistics run;
    bool loading_model = false;
};

/// Joins capture, inference and drawing, each on a thread of its own. Main thread only. The threads need nothing
/// from it once they run, so it may hang without harm to the projector.
class Engine {
public:
    /// Starts the show, or throws. `gl` must outlive the engine.
    Engine(GlSystem& gl, EngineSetup setup, Notify notify);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// Handles the window's events. False once the run has had its length or the window has been closed.
    bool poll();

    EngineStatus status();

    /// Loads a model beside the running one and then changes over; if that fails, warns and keeps the old one.
    /// `load` runs on another thread, and must do its GPU work in the turns that it is given.
    /// False while another model is still loading.
    bool change_model(std::function<Detectors(const GpuTurn&)> load);

    /// Ends the show, after which `status` is final. Returns the last projector frame.
    Frame stop();

private:
    void start_inference(EngineSetup& setup);
    void start_projections(EngineSetup& setup);
    void load_model(const std::function<Detectors(const GpuTurn&)>& load);
    bool is_loading() const;

    GlSystem& gl_;
    Notify notify_;
    std::unique_ptr<Source> source_;
    Recorder recorder_;
    NewestFrame frames_;
    std::unique_ptr<Mailbox<Projection>> projections_;
    GapBoard gaps_;
    GpuTurns turns_{gaps_};
    std::unique_ptr<GlContext> hidden_, output_;
    std::optional<InteropRing> ring_;
    std::optional<InferenceLoop> inference_;
    InferenceStatus last_inference_;
    Frame last_picture_;

    std::atomic<bool> stopping_ = false;
    std::future<void> loading_;
    std::optional<Worker> capture_thread_, inference_thread_, render_thread_, recorder_thread_, projection_thread_;
};

}  // namespace followspot
