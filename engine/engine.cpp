#include "engine/engine.h"

#include <utility>

#include "engine/self_aim_thread.h"
#include "io/remote_world.h"

namespace followspot {

Engine::Engine(const TelemetryOptions& telemetry, std::size_t cameras, Notify notify)
    : notify_(std::move(notify)),
      telemetry_(telemetry, notify_),
      cameras_(cameras),
      tracking_(projections_, telemetry_.tracking, telemetry_.latencies),
      self_aim_(std::make_shared<SelfAimThread>(projections_, tracking_)),
      parts_{std::vector<EngineParts::Camera>(cameras, {.observers = {nullptr}})},
      last_cameras_(cameras) {
    for (Camera& camera : cameras_) {
        WorkRecords& records = &camera == &cameras_.front() ? telemetry_.capture : camera.unread;
        camera.thread.emplace("capture", [&] { camera.capture.step(records); });
    }
}

Engine::~Engine() {
    close_outputs();
}

void Engine::open_outputs(GlSystem& gl, std::span<const OutputSetup> setups,
                          const std::filesystem::path& state_folder) {
    close_outputs();
    try {
        {
            const std::lock_guard lock(mutex_);
            slot_context_ = gl.make_hidden_context();
            start_observers();
        }
        std::vector<Mailbox<RenderInput>*> mailboxes;
        for (const OutputSetup& setup : setups) {
            const bool first = outputs_.empty();
            DiscardedRecords& unread = unread_.emplace_back();
            const OutputLinks links{first ? turns_.gaps : unread.gaps, first ? telemetry_.frames : unread.frames,
                                    first ? projections_ : std::make_shared<ProjectionHistory>(), state_folder,
                                    notify_};
            mailboxes.push_back(&outputs_.emplace_back(gl, setup, links).world());
        }
        tracking_.use_outputs(std::move(mailboxes));
        telemetry_thread_.emplace("telemetry", [this] {
            std::this_thread::sleep_for(20ms);
            telemetry_.drain();
        });
    } catch (...) {
        close_outputs();
        throw;
    }
}

Frame Engine::close_outputs() {
    // The slots go with the first observer's thread, so drawing ends before it.
    for (Output& output : outputs_) output.stop();
    Frame picture = outputs_.empty() ? Frame() : outputs_.front().stop();
    std::vector<CameraStatus> last = cameras();
    {
        const std::lock_guard lock(mutex_);
        last_cameras_ = std::move(last);
        observers_.clear();
        slot_context_.reset();
    }
    tracking_.use_outputs({});
    outputs_.clear();
    unread_.clear();
    telemetry_thread_.reset();
    telemetry_.drain();
    return picture;
}

void Engine::start_observers() {
    if (!slot_context_) return;
    for (std::size_t camera = 0; camera < parts_.cameras.size(); ++camera) {
        const std::vector<std::shared_ptr<Observer>>& observers = parts_.cameras[camera].observers;
        for (std::size_t place = 0; place < max_observers; ++place) {
            const std::size_t number = observer_number(camera, place);
            ObserverEntry& own = number < observers_.size() ? observers_[number] : observers_.emplace_back();
            const std::shared_ptr<Observer> observer = place < observers.size() ? observers[place] : nullptr;
            if (!own.thread && place < observers.size()) {
                const auto deliver = [this, camera, number](Observation observation) {
                    observation.camera = camera;
                    observation.observer = number;
                    tracking_.deliver(std::move(observation));
                };
                own.thread.emplace(
                    ObserverLinks{capture(camera).viewed, turns_, number == 0 ? telemetry_.inference : own.unread,
                                  deliver, notify_, nullptr, options_.detect, options_.tracking.venue, camera},
                    observer, number == 0 ? slot_context_.get() : nullptr);
            }
            if (own.thread) own.thread->use(observer);
        }
    }
}

void Engine::use(EngineParts parts) {
    for (std::size_t camera = 0; camera < cameras_.size(); ++camera) {
        std::vector<DetailNeed> needs;
        for (const std::shared_ptr<Observer>& observer : parts.cameras[camera].observers)
            needs.push_back(observer ? observer->detail() : DetailNeed());
        capture(camera).set_detail(std::move(needs));
        capture(camera).use(parts.cameras[camera].source);
    }
    tracking_.use_sinks(parts.sinks);
    tracking_.use_remote(std::dynamic_pointer_cast<RemoteWorld>(parts.cameras.front().observers.front()));
    const std::lock_guard lock(mutex_);
    std::swap(parts_, parts);
    start_observers();
}

void Engine::configure(const EngineOptions& options) {
    for (std::size_t camera = 0; camera < cameras_.size(); ++camera) capture(camera).set_view(options.views[camera]);
    turns_.set_governed(options.governed);
    tracking_.configure(options.tracking);
    const std::lock_guard lock(mutex_);
    options_ = options;
    for (ObserverEntry& own : observers_) {
        if (own.thread) own.thread->configure(options.detect, options.tracking.venue);
    }
}

bool Engine::is_running() const {
    return !telemetry_.finished() &&
           std::ranges::none_of(outputs_, [](const Output& output) { return output.context().wants_to_close(); });
}

EngineStatus Engine::status() {
    const TrackingThread::Report tracked = tracking_.report();
    EngineStatus status{cameras(),
                        tracked.world,
                        tracked.tracks_seen,
                        tracked.locked,
                        telemetry_.statistics(),
                        tracking_.failure(),
                        telemetry_.recent_gl_error()};
    status.self_aim = self_aim_->status();
    for (const Output& output : outputs_) {
        if (status.output_failure.empty()) status.output_failure = output.failure();
    }
    return status;
}

std::vector<CameraStatus> Engine::cameras() {
    const TrackingThread::Report tracked = tracking_.report();
    const std::lock_guard lock(mutex_);
    if (observers_.empty()) return last_cameras_;
    std::vector<CameraStatus> cameras;
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        CameraStatus& camera = cameras.emplace_back(CameraStatus{capture(index).status(), {}});
        for (std::size_t place = 0; place < parts_.cameras[index].observers.size(); ++place)
            camera.observers.push_back(observers_[observer_number(index, place)].thread->report());
        if (index < tracked.frames.size()) camera.frame = tracked.frames[index];
        // A TUIO input in place of a camera reports as the camera.
        const ObserverReport& first = camera.observers.front();
        if (camera.source.problem.empty()) camera.source.problem = cameras_[index].thread->failure();
        if (camera.source.problem.empty()) camera.source.problem = first.input_problem;
        if (camera.source.fps == 0) camera.source.fps = first.input_fps;
    }
    return cameras;
}

}  // namespace followspot
