#include "engine/live_show.h"

#include <algorithm>
#include <utility>

#include "engine/setup.h"
#include "show/user_folders.h"
#include "sim/stage_calibration.h"
#include "track/depth_estimator.h"
#include "track/object_lock.h"

namespace followspot {
namespace {

/// Whether any setting differs whose path starts with one of `prefixes`.
bool differ(const Settings& a, const Settings& b, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(setting_declarations(), [&](const SettingDeclaration& setting) {
        return std::ranges::any_of(prefixes, [&](std::string_view one) { return setting.name.starts_with(one); }) &&
               setting.get(a) != setting.get(b);
    });
}

std::filesystem::file_time_type written_at(const std::string& file) {
    std::error_code missing;
    return std::filesystem::last_write_time(file, missing);
}

}  // namespace

struct LiveShow::State {
    Show show;
    LiveOptions options;
    Notify notify;
    Settings running;  ///< What the engine has been given. It lags the show's while a restart must wait.

    std::optional<Calibration> stored, on_trial;
    std::filesystem::file_time_type stored_at;
    std::string calibration_problem, depth_problem;
    PerceptionContext lighting;
    Size camera;
    std::shared_ptr<const Model> model;
    bool wants_model = false;
    TimePoint next_check;

    Guarded<ObjectLock> lock;
    Guarded<TrackListener> listener;
    std::shared_ptr<Telemetry> telemetry = std::make_shared<Telemetry>(options.recording, notify);
    std::shared_ptr<int> rigs = std::make_shared<int>();
    std::unique_ptr<GlSystem> gl;
    std::optional<Engine> engine;

    /// Runs `work`, and turns a failure into a warning.
    bool attempt(const std::function<void()>& work, const char* consequence) const {
        try {
            work();
            return true;
        } catch (const std::exception& error) {
            notify(Severity::warning, text(error.what(), "; ", consequence));
            return false;
        }
    }

    /// All that follows from the settings and the calibration at no cost.
    EngineSetup parts() {
        EngineSetup setup = basic_setup(suited_to_source(running, *gl), *gl);
        if (lighting.calibration) use_calibration(setup, running, lighting);
        if (options.previews) setup.state.copy = RenderState::Copy::small;
        setup.inference.finish = [this, place = setup.inference.finish, aim = setup.state.aim](
                                     TrackSet& tracks, std::span<const std::string> names) {
            if (place) place(tracks, names);
            lock.with([&](ObjectLock& one) { one.apply(tracks); });
            listener.with([&](const TrackListener& listen) {
                if (listen) listen(tracks, aim, names);
            });
        };
        return setup;
    }

    LookSet look_set() const {
        return {show.looks,
                show.settings.look,
                show.settings.idle_look,
                from_seconds(show.settings.idle_after_s),
                polygons_of(show.settings.keep_out),
                model ? model->names : std::vector<std::string>()};
    }

    SourceOpener source_opener() const {
        return [settings = suited_to_source(running, *gl), light = lighting, how = options, tell = notify] {
            std::unique_ptr<Source> source = open_source(settings, light, tell, how.previews);
            return how.wrap_source ? how.wrap_source(std::move(source)) : std::move(source);
        };
    }

    /// The first start loads and opens before it returns, so that it can fail. Later ones leave that to other threads.
    void start(bool first) {
        engine.reset();
        gl.reset();
        gl = options.make_gl(running);
        EngineSetup setup = parts();
        setup.detectors = first ? load_detectors(running, lighting) : no_detectors();
        wants_model = !first;
        model = setup.detectors->model;
        if (first && !options.patient) setup.source = source_opener()();
        const bool has_source = setup.source != nullptr;
        setup.projections = lighting.projections;
        setup.look_set = look_set();
        setup.state_folder = state_folder();
        setup.telemetry = telemetry;
        engine.emplace(*gl, std::move(setup), notify);
        if (!has_source) engine->capture().change(source_opener(), false);
        camera = {};
    }

    void steer(bool inference_too) {
        EngineSetup setup = parts();
        engine->direct([&](RenderState& state) {
            setup.state.pattern = state.pattern;
            if (state.copy == RenderState::Copy::whole) setup.state.copy = state.copy;
            state = setup.state;
        });
        engine->set_governed(setup.governed);
        engine->capture().set_view(setup.view);
        if (!inference_too) return;
        engine->set_inference(std::move(setup.inference));
        check_depths();
    }

    void check_depths() {
        const std::string lack = shortfall(depth_options(running), lighting.calibration);
        if (std::exchange(depth_problem, lack) != lack && !lack.empty()) notify(Severity::warning, lack);
    }

    void read_calibration() {
        stored_at = written_at(running.calibration);
        stored = load_calibration(running);
    }

    /// Throws if the calibration does not fit this camera and output, which then go without one.
    void fit_calibration() {
        lighting.calibration.reset();
        calibration_problem.clear();
        try {
            if (const std::optional<Calibration>& chosen = on_trial ? on_trial : stored)
                lighting.calibration = fitted_calibration(*chosen, running, camera, engine->output_size());
        } catch (const Error& error) {
            calibration_problem = error.what();
            throw;
        }
    }

    void aim_anew() {
        attempt([this] { fit_calibration(); }, "the camera's image is stretched over the output instead");
        wants_model = wants_model || running.model == "floor";
        steer(true);
    }

    void reread_calibration() {
        if (attempt([this] { read_calibration(); }, "the calibration in use stays")) aim_anew();
    }

    void restart(const Settings& before) {
        attempt([this] { read_calibration(); }, "the calibration in use stays");
        if (attempt([this] { start(false); }, "the output stays as it was")) return;
        for (Settings* settings : {&running, &show.settings}) {
            settings->display = before.display;
            settings->output_size = before.output_size;
            settings->rate_hz = before.rate_hz;
            settings->prime_offload = before.prime_offload;
        }
        start(false);
    }

    void catch_up() {
        const Settings& wanted = show.settings;
        const bool restarts = differ(suited_to_source(running, *gl), suited_to_source(wanted, *gl),
                                     {"output.display", "output.size", "output.rate", "output.prime", "model.cuda"});
        if (restarts && rigs.use_count() > 1) {
            engine->direct([&](RenderState& state) { state.master = master_of(wanted); });
            return;
        }
        const Settings before = std::exchange(running, wanted);
        const auto changed = [&](std::initializer_list<std::string_view> paths) {
            return differ(before, running, paths);
        };
        if (restarts) return restart(before);

        const bool other_stage = is_simulated(running) && changed({"sim."});
        const bool other_address = brings_tracks(running) && changed({"network.osc_address"});
        if (changed({"camera.source", "camera.size"}) || other_stage || other_address)
            engine->capture().change(source_opener(), before.source == running.source && !other_stage);
        if (const auto source = engine->capture().source(); source && changed({"camera."}))
            source->set_controls(camera_controls(running));
        if (changed({"model.", "detect.blob_level"}) || brings_tracks(before) != brings_tracks(running))
            wants_model = true;
        if (changed({"output.calibration", "camera.source"}) || other_stage) reread_calibration();
        steer(changed({"camera.ignore", "detect.", "track.", "depth."}));
    }

    /// What changes without a setting: the calibration's file, the camera's size and the model.
    void check_parts() {
        if (!running.calibration.empty() && written_at(running.calibration) != stored_at) reread_calibration();
        wants_model = lighting.tuio.take_renaming() || wants_model;
        const Size size = engine->capture().sensor.get().size;
        if (size.width > 0 && std::exchange(camera, size) != size) aim_anew();
        if (const auto in_use = engine->model(); std::exchange(model, in_use) != in_use)
            engine->looks().offer(look_set());
    }
};

LiveShow::LiveShow(Show show, LiveOptions options, Notify notify)
    : state_(std::make_unique<State>(std::move(show), std::move(options), std::move(notify))) {
    State& state = *state_;
    state.running = state.show.settings;
    state.read_calibration();
    if (state.stored && state.stored->maps()) state.lighting.calibration = state.stored;
    state.start(true);
    state.check_depths();
    if (state.options.patient || !state.lighting.calibration || brings_tracks(state.running)) return;
    NewestFrame& frames = state.engine->capture().sensor;
    frames.wait_for_newer(0, Clock::now() + 2s);
    state.camera = frames.get().size;
    state.fit_calibration();
    state.steer(false);
}

LiveShow::~LiveShow() = default;

const Show& LiveShow::show() const {
    return state_->show;
}

void LiveShow::apply(const Show& show) {
    State& state = *state_;
    const bool same_looks =
        show.looks == state.show.looks &&
        !differ(show.settings, state.show.settings, {"master.look", "master.idle", "output.keep_out"});
    state.show = show;
    if (state.show.settings != state.running) state.catch_up();
    if (!same_looks) state.engine->looks().offer(state.look_set());
}

bool LiveShow::poll() {
    State& state = *state_;
    if (state.show.settings != state.running) state.catch_up();
    if (Clock::now() >= state.next_check) {
        state.next_check = Clock::now() + 50ms;
        state.check_parts();
    }
    if (state.wants_model)
        state.wants_model =
            !state.engine->change_model([settings = state.running, light = state.lighting](const GpuTurn& turn) {
                return load_detectors(settings, light, turn);
            });
    return state.engine->poll();
}

Engine& LiveShow::engine() {
    return *state_->engine;
}

GlSystem& LiveShow::gl() {
    return *state_->gl;
}

Aim LiveShow::aim() const {
    return {state_->lighting.calibration, prediction_of(state_->running)};
}

const std::optional<Calibration>& LiveShow::stored_calibration() const {
    return state_->stored;
}

Duration LiveShow::light_delay() const {
    return light_delay_of(state_->running, state_->lighting.calibration);
}

const std::string& LiveShow::calibration_problem() const {
    return state_->calibration_problem;
}

void LiveShow::try_calibration(const std::optional<Calibration>& calibration) {
    state_->on_trial = calibration;
    state_->check_parts();
    state_->aim_anew();
}

void LiveShow::lock_to(std::uint32_t id) {
    state_->lock.with([&](ObjectLock& lock) { lock = ObjectLock(id); });
}

std::uint32_t LiveShow::locked() const {
    return state_->lock.copy().id();
}

void LiveShow::listen_to_tracks(TrackListener listener) {
    state_->listener.with([&](TrackListener& kept) { kept.swap(listener); });
}

Frame LiveShow::output_picture() const {
    return state_->lighting.projections->at(TimePoint::max());
}

std::unique_ptr<Rig> LiveShow::make_rig(RigProgress progress) {
    return make_engine_rig(engine(), is_simulated(state_->running), std::move(progress), state_->rigs);
}

}  // namespace followspot
