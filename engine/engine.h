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

    /// Returns each output's last frame. The status is then final.
    std::vector<Frame> close_outputs();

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
    /// That of a further output has only its frames, and lasts until the outputs are opened again.
    Telemetry& telemetry(std::size_t output = 0) {
        return output == 0 ? telemetry_ : further_telemetry_.at(output - 1);
    }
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

    void start_cameras(std::size_t count);
    void start_observers();

    Notify notify_;
    Duration warm_up_;
    Telemetry telemetry_;  ///< Of the first camera, observer and output.
    GpuTurns turns_;
    std::shared_ptr<ProjectionHistory> projections_ = std::make_shared<ProjectionHistory>();
    std::array<Camera, max_cameras> cameras_;  ///< Each has a thread from when it is first used.
    TrackingThread tracking_;
    std::shared_ptr<SelfAimThread> self_aim_;

    std::mutex mutex_;  ///< For the next six.
    EngineParts parts_;
    EngineOptions options_;
    std::unique_ptr<GlContext> slot_context_;
    std::size_t slot_readers_ = 1;
    std::deque<ObserverEntry> observers_;  ///< By `observer_number`.
    std::vector<CameraStatus> last_cameras_;

    std::deque<Telemetry> further_telemetry_;
    std::deque<Output> outputs_;
    std::optional<Worker> telemetry_thread_;
};

}  // namespace followspot
