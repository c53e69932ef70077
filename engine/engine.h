#pragma once

#include "engine/capture.h"
#include "engine/observer_thread.h"
#include "engine/output.h"
#include "engine/tracking_thread.h"

namespace followspot {

class SelfAimThread;

/// All that can be changed from one frame to the next.
struct EngineOptions {
    std::vector<View> views{1};  ///< For each camera.
    DetectOptions detect;
    TrackingOptions tracking;
    bool governed = true;
};

/// What the threads work with, opened and loaded.
struct EngineParts {
    struct Camera {
        std::shared_ptr<Source> source;                    ///< Null while it is being opened,
        std::vector<std::shared_ptr<Observer>> observers;  ///< as any of these may be. There is at least one.
    };
    std::vector<Camera> cameras;
    std::vector<std::shared_ptr<Sink>> sinks;
};

/// Joins capture, observers, tracking and drawing, each on a thread of its own. It knows nothing of settings. Made,
/// destroyed, and its outputs opened and closed, on the main thread, which may then hang without harm to the
/// projector. Any thread may call the rest, but not while the outputs are being opened or closed.
class Engine {
public:
    /// Nothing is observed or drawn until the outputs are opened.
    Engine(const TelemetryOptions& telemetry, std::size_t cameras, Notify notify);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// Closes any that are open first. Sources, observers and tracks carry on. Throws, and then has none.
    /// `gl` must outlive the outputs.
    void open_outputs(GlSystem& gl, std::span<const OutputSetup> setups,
                      const std::filesystem::path& state_folder = {});

    /// Returns the first output's last frame. The status is then final.
    Frame close_outputs();

    /// A part that is replaced is let go within a step of its thread, and freed by whoever holds it last.
    void use(EngineParts parts);
    void configure(const EngineOptions& options);
    void lock_to(std::uint32_t id) { tracking_.lock_to(id); }
    void change_casting(CastingChange change) { tracking_.change_casting(std::move(change)); }

    EngineStatus status();
    std::vector<CameraStatus> cameras();

    /// The driver has reset the GPU, so the outputs must be opened anew, on another GL system.
    bool is_lost() const { return std::ranges::any_of(outputs_, &Output::is_lost); }

    /// False once the run has had its length or a window has been closed.
    bool is_running() const;

    Capture& capture(std::size_t camera = 0) { return cameras_[camera].capture; }
    Output& output(std::size_t index = 0) { return outputs_.at(index); }
    std::size_t output_count() const { return outputs_.size(); }
    Telemetry& telemetry() { return telemetry_; }
    SelfAimThread& self_aim() { return *self_aim_; }
    GpuTurns& turns() { return turns_; }
    const std::shared_ptr<ProjectionHistory>& projections() const { return projections_; }

private:
    struct Camera {
        Capture capture;
        WorkRecords unread{1};
        std::optional<Worker> thread;
    };
    struct ObserverEntry {
        WorkRecords unread{1};
        std::optional<ObserverThread> thread;
    };
    struct DiscardedRecords {
        GapBoard gaps;
        FrameRecords frames{1};
    };

    void start_observers();

    Notify notify_;
    Telemetry telemetry_;  ///< Of the first camera, observer and output.
    GpuTurns turns_;
    std::shared_ptr<ProjectionHistory> projections_ = std::make_shared<ProjectionHistory>();
    std::deque<Camera> cameras_;
    TrackingThread tracking_;
    std::shared_ptr<SelfAimThread> self_aim_;

    std::mutex mutex_;  ///< For the next five.
    EngineParts parts_;
    EngineOptions options_;
    std::unique_ptr<GlContext> slot_context_;
    std::deque<ObserverEntry> observers_;  ///< By `observer_number`.
    std::vector<CameraStatus> last_cameras_;

    std::deque<DiscardedRecords> unread_;
    std::deque<Output> outputs_;
    std::optional<Worker> telemetry_thread_;
};

}  // namespace followspot
