#include "app/engine/engine.h"

#include <utility>

#include "gpu/cuda_device.h"

namespace followspot {

using enum Worker::Urgency;

Engine::Engine(GlSystem& gl, EngineSetup setup, Notify notify)
    : gl_(gl),
      notify_(std::move(notify)),
      source_(std::move(setup.source)),
      recorder_(setup.recording, notify_),
      hidden_(gl.make_hidden_context()),
      output_(gl.make_output(setup.render.size)) {
    turns_.set_governed(setup.governed);
    try {
        start_inference(setup);
        if (setup.projections) start_projections(setup);
        capture_thread_.emplace("capture", normal, [this, view = setup.view](const Worker::Repeat& repeat) {
            repeat([&] {
                std::optional<Frame> frame = source_->next();
                if (!frame) return;
                recorder_.capture.push({WorkRecord::Kind::capture, frame->exposure, Clock::now() - frame->exposure});
                frames_.put(apply_view(view, *frame));
            });
        });
        // Drawing in software would starve everything else of the CPU if it ran in real time.
        render_thread_.emplace("render", gl.draws_in_software() ? normal : real_time,
                               [this, options = setup.render](const Worker::Repeat& repeat) {
                                   const CurrentContext current(*output_);
                                   RenderLoop loop(*output_, options, *ring_, gaps_, recorder_.frames);
                                   repeat([&] { loop.step(); });
                                   last_picture_ = loop.last_picture();
                               });
        recorder_thread_.emplace("recorder", normal, [this](const Worker::Repeat& repeat) {
            repeat([this] {
                std::this_thread::sleep_for(20ms);
                recorder_.drain();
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
                               InferenceLinks{frames_, turns_, *ring_, recorder_.inference, notify_});
        repeat([this] {
            inference_ ? inference_->rest(inference_->step(Clock::now())) : std::this_thread::sleep_for(20ms);
        });
        if (inference_) last_inference_ = inference_->status();
        inference_.reset();
        ring_.reset();
    });
}

void Engine::start_projections(EngineSetup& setup) {
    projections_ = std::make_unique<Mailbox<Projection>>();
    setup.render.projections = projections_.get();
    projection_thread_.emplace(
        "projections", normal, [this, history = setup.projections](const Worker::Repeat& repeat) {
            TimePoint last;
            repeat([&] {
                std::this_thread::sleep_for(2ms);
                const Projection& newest = projections_->read();
                if (std::exchange(last, newest.photon) == newest.photon) return;
                Frame frame = make_frame(Projection::size, 4, {newest.pixels.begin(), newest.pixels.end()});
                frame.exposure = newest.photon;
                history->add(std::move(frame));
            });
        });
}

Engine::~Engine() {
    stop();
}

Frame Engine::stop() {
    stopping_ = true;
    render_thread_.reset();
    if (loading_.valid()) loading_.wait();
    inference_thread_.reset();
    capture_thread_.reset();
    projection_thread_.reset();
    recorder_thread_.reset();
    recorder_.drain();
    return last_picture_;
}

bool Engine::poll() {
    gl_.poll_events();
    return !recorder_.finished() && !output_->wants_to_close();
}

EngineStatus Engine::status() {
    return {source_->status(), inference_ ? inference_->status() : last_inference_, recorder_.statistics(),
            is_loading()};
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
