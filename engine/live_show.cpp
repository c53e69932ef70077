#include "engine/live_show.h"

#include <utility>

namespace followspot {

LiveShow::LiveShow(const Show& show, LiveOptions options, Notify notify)
    : options_(std::move(options)),
      notify_(std::move(notify)),
      gl_(options_.make_gl(show.settings)),
      engine_(options_.telemetry, show.settings.cameras.size(), notify_) {
    control_.emplace(show, options_, engine_, *gl_, notify_);
    control_->step(Clock::now());
    publish_status();
    thread_.emplace("control", [this] { step(); });
}

LiveShow::~LiveShow() = default;

void LiveShow::execute(Command command) {
    std::future<void> done;
    {
        const std::lock_guard lock(queue_mutex_);
        done = queue_.emplace_back(std::move(command), std::promise<void>()).second.get_future();
    }
    queued_.notify_one();
    done.get();
}

void LiveShow::step() {
    std::unique_lock waiting(queue_mutex_);
    queued_.wait_for(waiting, patience_, [&] { return !queue_.empty(); });
    auto commands = std::exchange(queue_, {});
    waiting.unlock();

    const std::lock_guard lock(control_mutex_);
    patience_ = control_->patience();
    control_->set_display_away(display_away_);
    std::vector<std::promise<void>> carried_out;
    for (auto& [command, done] : commands) {
        try {
            control_->carry_out(command);
            carried_out.push_back(std::move(done));
        } catch (const std::exception&) {
            done.set_exception(std::current_exception());
        }
    }
    try {
        if (control_->step(Clock::now())) publish_status();
    } catch (const std::exception& error) {
        if (std::exchange(last_failure_, error.what()) != error.what())
            notify_(Severity::warning, text("a change could not be applied: ", error.what()));
        publish_status();
    }
    for (std::promise<void>& done : carried_out) done.set_value();
}

void LiveShow::publish_status() {
    auto status = std::make_shared<const ControlStatus>(control_->status());
    status_.with([&](std::shared_ptr<const ControlStatus>& published) { published.swap(status); });
}

bool LiveShow::poll() {
    gl_->poll_events();
    display_away_ = gl_->waits_for_display();
    const std::shared_ptr<const ControlStatus> status = control();
    if (status->restart_settings && rigs_.use_count() == 1) restart_outputs(*status->restart_settings);
    return engine_.is_running();
}

void LiveShow::restart_outputs(const Settings& settings) {
    std::unique_lock lock(control_mutex_, std::defer_lock);
    try {
        // The old outputs draw on meanwhile, so a display that is not there costs no frame.
        std::unique_ptr<GlSystem> gl = options_.make_gl(settings);
        lock.lock();
        control_->open_outputs(*gl, settings);
        gl_ = std::move(gl);
    } catch (const std::exception& error) {
        if (!lock) lock.lock();
        control_->refuse_outputs(settings, error.what());
    }
    publish_status();
}

void LiveShow::set_overlay(const Frame& picture, std::size_t output) {
    if (output < engine_.output_count()) engine_.output(output).looks().set_overlay(picture);
}

void LiveShow::show_pattern(const Pattern& pattern, std::size_t output) {
    const Pattern dark = pattern.kind == Pattern().kind ? pattern : Pattern{.kind = Pattern::Kind::flat, .level = 0};
    for (std::size_t index = 0; index < engine_.output_count(); ++index)
        engine_.output(index).change_state(
            [&](RenderState& state) { state.pattern = index == output ? pattern : dark; });
}

std::unique_ptr<Rig> LiveShow::make_rig(RigProgress progress, std::size_t camera, std::size_t output) {
    if (output >= engine_.output_count()) fail("the projector shows no frames");
    return make_engine_rig(engine_, camera, output, is_simulated(control()->running), std::move(progress), rigs_);
}

std::vector<Frame> LiveShow::stop() {
    thread_.reset();
    return engine_.close_outputs();
}

}  // namespace followspot
