#include "engine/engine.h"

#include <utility>

#include "engine/self_aim_thread.h"
#include "io/remote_world.h"
#include "render/shared_simulation.h"

namespace followspot {

Engine::Engine(const TelemetryOptions& telemetry, std::size_t cameras, Notify notify)
    : notify_(std::move(notify)),
      warm_up_(telemetry.warm_up),
      telemetry_(telemetry, notify_),
      tracking_(projections_, telemetry_.tracking, telemetry_.latencies),
      self_aim_(std::make_shared<SelfAimThread>(projections_, tracking_)),
      parts_{std::vector<EngineParts::Camera>(cameras, {.observers = {nullptr}})},
      last_cameras_(cameras) {
    start_cameras(cameras);
}

void Engine::start_cameras(std::size_t count) {
    for (Camera& camera : std::span(cameras_).first(count)) {
        WorkRecords& records = &camera == &cameras_.front() ? telemetry_.capture : camera.unread;
        if (!camera.thread) camera.thread.emplace("capture", [&] { camera.capture.step(records); });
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
            slot_readers_ = setups.size();
            start_observers();
        }
        std::vector<Mailbox<RenderInput>*> mailboxes;
        further_telemetry_.clear();
        while (further_telemetry_.size() + 1 < setups.size())
            further_telemetry_.emplace_back(TelemetryOptions{.warm_up = warm_up_}, notify_);
        const Size common = setups.front().state.common_view.size;
        const auto shared = common.width > 0 ? std::make_shared<SharedStates>(common) : nullptr;
        for (OutputSetup setup : setups) {
            setup.render.shared = shared;
            const std::size_t index = outputs_.size();
            const OutputLinks links{turns_.gaps[index], telemetry(index).frames, projections_, state_folder, notify_};
            mailboxes.push_back(&outputs_.emplace_back(gl, setup, links).world());
        }
        tracking_.use_outputs(std::move(mailboxes));
        telemetry_thread_.emplace("telemetry", [this] {
            std::this_thread::sleep_for(20ms);
            for (std::size_t output = 0; output <= further_telemetry_.size(); ++output) telemetry(output).drain();
        });
    } catch (...) {
        close_outputs();
        throw;
    }
}

std::vector<Frame> Engine::close_outputs() {
    // An output that frees its memory holds up those that are still drawing.
    for (Telemetry& further : further_telemetry_) further.end_at(Clock::now());
    // The slots go with the first observer's thread, so drawing ends before it.
    std::vector<Frame> pictures(outputs_.size());
    std::ranges::transform(outputs_, pictures.begin(), &Output::stop);
    std::vector<CameraStatus> last = cameras();
    {
        const std::lock_guard lock(mutex_);
        last_cameras_ = std::move(last);
        observers_.clear();
        slot_context_.reset();
    }
    tracking_.use_outputs({});
    outputs_.clear();
    telemetry_thread_.reset();
    for (std::size_t output = 0; output <= further_telemetry_.size(); ++output) telemetry(output).drain();
    return pictures;
}

void Engine::start_observers() {
    if (!slot_context_) return;
    // A new camera's observers wait until the venue has it.
    const std::size_t cameras = std::min(parts_.cameras.size(), options_.views.size());
    for (std::size_t number = observer_number(cameras, 0); number < observers_.size(); ++number) {
        if (observers_[number].thread) observers_[number].thread->use(nullptr);
    }
    for (std::size_t camera = 0; camera < cameras; ++camera) {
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
                    observer, number == 0 ? slot_context_.get() : nullptr, slot_readers_);
            }
            if (own.thread) own.thread->use(observer);
        }
    }
}

void Engine::use(EngineParts parts) {
    for (std::size_t camera = parts.cameras.size(); camera < cameras_.size(); ++camera) capture(camera).use(nullptr);
    for (std::size_t camera = 0; camera < parts.cameras.size(); ++camera) {
        std::vector<DetailNeed> needs;
        for (const std::shared_ptr<Observer>& observer : parts.cameras[camera].observers)
            needs.push_back(observer ? observer->detail() : DetailNeed());
        capture(camera).set_detail(std::move(needs), parts.cameras.size());
        capture(camera).use(parts.cameras[camera].source);
    }
    tracking_.use_sinks(parts.sinks);
    tracking_.use_remote(std::dynamic_pointer_cast<RemoteWorld>(parts.cameras.front().observers.front()));
    const std::lock_guard lock(mutex_);
    std::swap(parts_, parts);
    start_cameras(parts_.cameras.size());
    start_observers();
}

void Engine::configure(const EngineOptions& options) {
    for (std::size_t camera = 0; camera < options.views.size(); ++camera)
        capture(camera).set_view(options.views[camera]);
    turns_.set_governed(options.governed);
    tracking_.configure(options.tracking);
    const std::lock_guard lock(mutex_);
    options_ = options;
    for (ObserverEntry& own : observers_) {
        if (own.thread) own.thread->configure(options.detect, options.tracking.venue);
    }
    start_observers();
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
    status.self_aim = self_aim_->status(0);
    for (std::size_t index = 0; index < outputs_.size() && status.output_failure.empty(); ++index) {
        const std::string cause = outputs_[index].failure();
        if (!cause.empty())
            status.output_failure = outputs_.size() > 1 ? text("output ", index + 1, ": ", cause) : cause;
    }
    for (std::size_t index = 0; index <= further_telemetry_.size(); ++index)
        status.outputs.push_back({index == 0 ? status.run : telemetry(index).statistics(),
                                  index < outputs_.size() && outputs_[index].context().is_away(),
                                  self_aim_->status(index)});
    return status;
}

std::vector<CameraStatus> Engine::cameras() {
    const TrackingThread::Report tracked = tracking_.report();
    const std::lock_guard lock(mutex_);
    if (observers_.empty()) return last_cameras_;
    std::vector<CameraStatus> cameras;
    for (std::size_t index = 0; index < parts_.cameras.size(); ++index) {
        CameraStatus& camera = cameras.emplace_back(CameraStatus{capture(index).status(), {}});
        for (std::size_t place = 0; place < parts_.cameras[index].observers.size(); ++place) {
            const std::size_t number = observer_number(index, place);
            const bool runs = number < observers_.size() && observers_[number].thread;
            camera.observers.push_back(runs ? observers_[number].thread->report() : ObserverReport());
        }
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
