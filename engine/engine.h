#pragma once

#include <future>

#include "core/worker.h"
#include "engine/capture.h"
#include "engine/status.h"
#include "render/render_loop.h"

namespace followspot {

struct EngineSetup {
    std::unique_ptr<Source> source;
    std::optional<Detectors> detectors;  ///< Without them the engine only draws.
    View view;
    InferenceOptions inference;
    /// Gets the copies that the direction asks for.
    std::shared_ptr<ProjectionHistory> projections = std::make_shared<ProjectionHistory>();
    int cuda_device = 0;
    bool governed = true;
    RenderOptions render;
    RenderState state;
    LookSet look_set;
    std::filesystem::path state_folder;
    TelemetryOptions recording;
    std::shared_ptr<Telemetry> telemetry;  ///< Of an engine before this one, to go on with.
};

/// Joins capture, inference, loading and drawing, each on a thread of its own. Main thread only, but where it says
/// otherwise. The threads need nothing from it once they run, so it may hang without harm to the projector.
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

    std::shared_ptr<const Model> model() const { return inference_ ? inference_->status().model : nullptr; }

    void set_inference(InferenceOptions options);
    void set_governed(bool governed) { turns_.set_governed(governed); }

    /// Any thread. Changes what the renderer is told, and returns the serial that its frames will carry.
    std::uint32_t direct(const std::function<void(RenderState&)>& change);

    /// Any thread may use these parts as their own contracts allow, until `stop`.
    Capture& capture() { return capture_; }
    Telemetry& telemetry() { return *telemetry_; }
    LookLoader& looks() { return *looks_; }
    GlContext& output() { return *output_; }
    Size output_size() const { return output_size_; }

    /// Ends the show, after which `status` is final. Returns the last projector frame.
    Frame stop();

private:
    void start_inference(EngineSetup& setup);
    void start_looks(EngineSetup& setup);
    void start_drawing(const RenderOptions& options);
    void start_projections(std::shared_ptr<ProjectionHistory> history);
    void load_model(const std::function<Detectors(const GpuTurn&)>& load);
    bool is_loading() const;

    GlSystem& gl_;
    Notify notify_;
    Size output_size_;
    std::shared_ptr<Telemetry> telemetry_;
    Capture capture_;
    Guarded<RenderState> state_;
    Mailbox<RenderState> states_;
    Mailbox<Projection> projections_;
    GapBoard gaps_;
    GpuTurns turns_{gaps_};
    std::unique_ptr<GlContext> hidden_, loading_context_, output_;
    std::optional<InteropRing> ring_;
    std::optional<InferenceLoop> inference_;
    std::optional<LookLoader> looks_;
    InferenceStatus last_inference_;
    Frame last_picture_;

    std::atomic<bool> stopping_ = false;
    std::atomic<TimePoint> inference_step_ = Clock::now();
    std::future<void> loading_;
    std::optional<Worker> capture_thread_, inference_thread_, looks_thread_, render_thread_, telemetry_thread_,
        projection_thread_;
};

}  // namespace followspot
