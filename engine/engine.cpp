#include "engine/engine.h"

#include <malloc.h>

#include <utility>

#include "gpu/cuda_device.h"

namespace followspot {

using enum Worker::Urgency;

Engine::Engine(GlSystem& gl, EngineSetup setup, Notify notify)
    : gl_(gl),
      notify_(std::move(notify)),
      output_size_(setup.render.size),
      telemetry_(setup.telemetry ? setup.telemetry : std::make_shared<Telemetry>(setup.recording, notify_)),
      capture_(std::move(setup.source), setup.view, telemetry_->capture, notify_),
      projections_(Projection::with_room_for(setup.render.size)),
      hidden_(gl.make_hidden_context()),
      loading_context_(gl.make_hidden_context()),
      output_(gl.make_output(setup.render.size)) {
    turns_.set_governed(setup.governed);
    direct([&](RenderState& state) { state = setup.state; });
    try {
        start_inference(setup);
        start_looks(setup);
        start_projections(setup.projections);
        capture_thread_.emplace("capture", normal,
                                [this](const Worker::Repeat& repeat) { repeat([this] { capture_.step(); }); });
        start_drawing(setup.render);
        telemetry_thread_.emplace("recorder", normal, [this](const Worker::Repeat& repeat) {
            repeat([this] {
                std::this_thread::sleep_for(20ms);
                telemetry_->drain();
            });
        });
    } catch (...) {
        stop();
        throw;
    }
}

void Engine::start_inference(EngineSetup& setup) {
    const bool on_cuda = setup.detectors && setup.detectors->gpu && setup.detectors->gpu->device_result() != nullptr;
    inference_thread_.emplace("inference", normal, [this, &setup, on_cuda](const Worker::Repeat& repeat) {
        const CurrentContext current(*hidden_);
        if (on_cuda) use_cuda_device(setup.cuda_device);
        ring_.emplace();
        if (setup.detectors)
            inference_.emplace(std::move(*setup.detectors), setup.inference,
                               InferenceLinks{capture_.viewed, turns_, *ring_, telemetry_->inference, notify_});
        repeat([this] {
            inference_step_ = Clock::now();
            inference_ ? inference_->rest(inference_->step(Clock::now())) : std::this_thread::sleep_for(20ms);
        });
        if (inference_) last_inference_ = inference_->status();
        inference_.reset();
        ring_.reset();
    });
}

void Engine::start_looks(EngineSetup& setup) {
    looks_thread_.emplace("looks", normal, [this, &setup](const Worker::Repeat& repeat) {
        const CurrentContext current(*loading_context_);
        looks_.emplace(LoaderOptions{output_size_, notify_, setup.state_folder});
        looks_->offer(setup.look_set);
        looks_->get_ready(gl_.draws_in_software());
        repeat([this] {
            std::this_thread::sleep_for(2ms);
            looks_->step(Clock::now());
        });
        looks_.reset();
    });
}

void Engine::start_drawing(const RenderOptions& options) {
    // Drawing in software would starve everything else of the CPU if it ran in real time.
    render_thread_.emplace(
        "render", gl_.draws_in_software() ? normal : real_time, [this, options](const Worker::Repeat& repeat) {
            const CurrentContext current(*output_);
            RenderLoop loop(*output_, options, {*ring_, gaps_, telemetry_->frames, states_, *looks_, projections_});
            repeat([&] { loop.step(); });
            last_picture_ = loop.last_picture();
        });
}

void Engine::start_projections(std::shared_ptr<ProjectionHistory> history) {
    projection_thread_.emplace(
        "projections", normal, [this, history = std::move(history)](const Worker::Repeat& repeat) {
            TimePoint last;
            repeat([&] {
                std::this_thread::sleep_for(2ms);
                const Projection& newest = projections_.read();
                if (std::exchange(last, newest.photon) == newest.photon) return;
                const auto first = newest.pixels.begin();
                Frame frame =
                    make_frame(newest.copied, 4, {first, first + 4L * newest.copied.width * newest.copied.height});
                frame.exposure = newest.photon;
                history->add(std::move(frame));
            });
        });
}

std::uint32_t Engine::direct(const std::function<void(RenderState&)>& change) {
    return state_.with([&](RenderState& state) {
        const std::uint32_t serial = state.serial + 1;
        change(state);
        state.serial = serial;
        states_.draft() = state;
        states_.publish();
        return serial;
    });
}

void Engine::set_inference(InferenceOptions options) {
    if (inference_) inference_->set_options(std::move(options));
}

Engine::~Engine() {
    stop();
}

Frame Engine::stop() {
    stopping_ = true;
    render_thread_.reset();
    looks_thread_.reset();
    if (loading_.valid()) loading_.wait();
    inference_thread_.reset();
    capture_thread_.reset();
    projection_thread_.reset();
    telemetry_thread_.reset();
    telemetry_->drain();
    return last_picture_;
}

bool Engine::poll() {
    gl_.poll_events();
    return !telemetry_->finished() && !output_->wants_to_close();
}

EngineStatus Engine::status() {
    return {capture_.status(), inference_ ? inference_->status() : last_inference_, telemetry_->statistics(),
            is_loading(), Clock::now() - inference_step_.load()};
}

bool Engine::is_loading() const {
    return loading_.valid() && loading_.wait_for(0s) != std::future_status::ready;
}

bool Engine::change_model(std::function<Detectors(const GpuTurn&)> load) {
    if (is_loading() || !inference_) return false;
    loading_ = std::async(std::launch::async, [this, load = std::move(load)] {
        configure_thread("loader", background);
        try {
            load_model(load);
        } catch (const std::exception& error) {
            if (!stopping_) notify_(Severity::warning, text(error.what(), "; the model in use runs on"));
        }
        // The allocator would keep what each load has used in a pool of that thread's, where nothing else can have it.
        malloc_trim(0);
    });
    return true;
}

void Engine::load_model(const std::function<Detectors(const GpuTurn&)>& load) {
    inference_->offer(load([this](Duration cost, const std::function<void()>& work) {
        if (stopping_) throw std::runtime_error("the show has ended");
        turns_.run_in_gap(cost, work);
    }));
    while (!stopping_ && !inference_->take_retired()) std::this_thread::sleep_for(5ms);
}

}  // namespace followspot
