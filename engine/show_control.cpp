#include "engine/show_control.h"

#include <utility>

#include "core/text.h"
#include "engine/layer_needs.h"
#include "engine/self_aim_thread.h"
#include "engine/setting_problems.h"
#include "engine/theatre_recipes.h"
#include "show/cast.h"
#include "show/cues.h"
#include "show/user_folders.h"

namespace followspot {
namespace {

/// For what changes without a command: files, the camera's size, the classes.
constexpr Duration check_interval = 50ms;

constexpr Duration fade_interval = 4ms;

/// What is on stage after a fade to black. No cue's name starts with a space.
constexpr const char* dark_look = " dark";

template <typename... Visitors>
struct Overloaded : Visitors... {
    using Visitors::operator()...;
};
template <typename... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

const ClassNames no_classes = make_class_names();

/// The classes of all cameras' observers, each at its `observer_number`.
template <typename Cameras, typename Classes>
std::vector<ClassNames> by_number(const Cameras& cameras, const Classes& classes_of) {
    std::vector<ClassNames> classes;
    for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
        classes.resize(observer_number(camera, 0), no_classes);
        for (const auto& observer : cameras[camera].observers) classes.push_back(classes_of(observer));
    }
    return classes;
}

}  // namespace

bool ControlStatus::is_settled() const {
    return !restart_settings && std::ranges::none_of(pending, &PendingChange::is_loading);
}

ShowControl::ShowControl(const Show& show, const ControlOptions& options, Engine& engine, GlSystem& gl, Notify notify)
    : engine_(engine), notify_(std::move(notify)), options_(options), graphics_(gl), sync_(notify_) {
    player_.open(show.looks, show.current_look(), Clock::now());
    want(show);
    reconciler_.emplace(document_->settings,
                        RecipeContext{engine.turns(), engine.projections(), notify_, options.simulator,
                                      graphics_.in_software, options.previews, false, options.wrap_source},
                        options.wait_for_devices, [this](const Settings& settings, const Calibrations& stored) {
                            calibrations_.check_replacement(settings, stored);
                        });
    observers_classes_ = by_number(reconciler_->parts().engine.cameras, [](const std::shared_ptr<Observer>& observer) {
        return observer ? observer->status().class_names : no_classes;
    });
    use_parts();
    if (const std::optional<Calibration>& stored = calibrations_.stored.front();
        !options.wait_for_devices && stored && stored->maps()) {
        engine.capture().sensor.wait_for_newer(0, Clock::now() + 2s);
        calibrations_.fit(reconciler_->running(), sizes());
        if (!calibrations_.problem().empty()) fail(calibrations_.problem());
    }
    open_outputs(gl, document_->settings);
    // Loading has taken some of the first cue's time.
    player_.open(show.looks, show.current_look(), Clock::now());
}

ShowControl::~ShowControl() {
    engine_.close_outputs();
    engine_.use(ShowParts(reconciler_->running()).engine);
    inputs_.clear();
    videos_.clear();
}

void ShowControl::want(Show show) {
    if (show.performers != document_->performers)
        engine_.change_casting([cast = show.performers](Casting& casting) { casting.set_cast(cast); });
    const LiveState live = live_state_of(show);
    show = without_live_state(std::move(show));
    if (*document_ != show) {
        document_ = std::make_shared<const Show>(show);
        drawn_cues_ = cues_as_drawn(show.looks);
        sync_.take_edit(drawn_cues_, player_);
    }
    wanted_ = with_live_state(std::move(show), live);
    take_live_state(Clock::now());
}

void ShowControl::take_live_state(TimePoint now) {
    if (live_.blackout && !wanted_.settings.blackout) player_.restore(now);
    const std::size_t running = player_.state().running;
    if (running > 0 || !wanted_.settings.look.empty()) wanted_.go_to_cue(static_cast<long>(running));
    live_ = live_state_of(wanted_);
    dirty_ = true;
}

/// What an operator does during a performance. It copies no list of cues, however long. False for other commands.
bool ShowControl::play(const Command& command, TimePoint now) {
    const std::vector<Look>& cues = wanted_.looks;
    const auto* set = std::get_if<SetValue>(&command);
    if (const auto* cue = std::get_if<GoToCue>(&command)) {
        player_.fire(cues, static_cast<std::size_t>(std::clamp(cue->index, 0L, std::ssize(cues) - 1)), now);
    } else if (const auto* step = std::get_if<StepCues>(&command)) {
        player_.step(cues, step->steps, now);
    } else if (const auto* playhead = std::get_if<SetPlayhead>(&command)) {
        player_.set_playhead(playhead->place);
    } else if (std::holds_alternative<FadeOut>(command)) {
        player_.fade_out(from_seconds(wanted_.settings.fade_out_s), now);
    } else if (set != nullptr && is_live(set->path) && set->path != "master.look") {
        control_at(wanted_, set->path).assign(set->value);
    } else {
        return false;
    }
    take_live_state(now);
    return true;
}

void ShowControl::assign(const AssignPerformer& assignment) {
    const std::size_t performer = place_in_cast(document_->performers, assignment.name);
    // Only tracking knows whether the object is still there.
    engine_.change_casting([performer, assignment, notify = notify_](Casting& casting) {
        if (!casting.assign(performer, assignment.id))
            notify(Severity::warning,
                   text(excerpt(assignment.name), " was not assigned: no object has the ID ", assignment.id, " now"));
    });
}

void ShowControl::send_midi(const SendMidi& message) {
    const bool is_sent =
        std::ranges::any_of(inputs_, [&](const auto& input) { return input->send_midi(message.bytes); });
    warn_of(last_midi_problem_, is_sent ? "" : "a midi action was not sent: no port is open for midi.output");
}

/// True if what is drawn has changed.
bool ShowControl::synchronise(TimePoint now) {
    for (const Command& command : sync_.take(inputs_)) carry_out(command);
    const ShowClocks before = sync_.clocks();
    const bool changed = sync_.step(inputs_, drawn_cues_, player_, wanted_.settings, now);
    for (std::size_t index = 0; before != sync_.clocks() && index < engine_.output_count(); ++index)
        engine_.output(index).change_state([&](RenderState& state) { state.clocks = sync_.clocks(); });
    return changed;
}

void ShowControl::carry_out(const Command& command) {
    if (const auto* midi = std::get_if<SendMidi>(&command)) return send_midi(*midi);
    if (const auto* ask = std::get_if<AskHealth>(&command)) return ask->answer(health());
    const TimePoint now = Clock::now();
    if (play(command, now)) return;
    Show show = std::holds_alternative<OpenShow>(command) ? Show{.looks = {}} : wanted_;
    const ShaderInputs inputs = std::bind_front(&ShowControl::shader_inputs, this);
    const auto place_of = [&](const std::string& name) { return place_in_cast(show.performers, name); };
    std::visit(Overloaded{[&](const SetValue& set) { control_at(show, set.path, inputs).assign(set.value); },
                          [&](const EditShow& edit) { merge(edit.before, edit.after, show); },
                          [&](const OpenShow& open) {
                              const LiveState opening = live_state_of(open.show);
                              show = with_live_state(open.show, {opening.cue, opening.dimmer, live_.blackout,
                                                                 live_.freeze, live_.test_card});
                              engine_.lock_to(0);
                              engine_.change_casting(&Casting::release_all);
                          },
                          [&](const LockTo& lock) { engine_.lock_to(lock.id); },
                          [&](const AssignPerformer& assignment) { assign(assignment); },
                          [&](const ReleasePerformer& release) {
                              engine_.change_casting([performer = place_of(release.name)](Casting& casting) {
                                  casting.release(performer);
                              });
                          },
                          [&](const SwapPerformers& swap) {
                              engine_.change_casting([first = place_of(swap.first), second = place_of(swap.second)](
                                                         Casting& casting) { casting.swap(first, second); });
                          },
                          [&](const TryCalibration& trial) {
                              calibrations_.preview = trial.calibration;
                              calibrations_.previewed_output = trial.output;
                          },
                          [](const auto& /*dealt_with*/) {}},
               command);
    if (std::holds_alternative<OpenShow>(command)) {
        player_.open(show.looks, show.current_look(), now);
    } else {
        player_.take_edit(wanted_.looks, show.looks);
        if (show.current_look() != player_.state().running) player_.jump(show.looks, show.current_look(), now);
    }
    want(std::move(show));
}

bool ShowControl::step(TimePoint now) {
    for (const std::shared_ptr<Input>& input : inputs_) {
        for (const Command& command : input->take(wanted_, std::bind_front(&ShowControl::shader_inputs, this), now))
            carry_out(command);
    }
    player_.advance(wanted_.looks, now);
    const bool is_restaged = synchronise(now);
    const bool cues_moved = std::exchange(applied_cues_, player_.state()) != player_.state() || is_restaged;
    if (cues_moved) take_live_state(now);
    const bool is_fading = level_ != player_.level(now) && (now >= next_fade_step_ || cues_moved);
    if (is_fading) {
        level_ = player_.level(now);
        next_fade_step_ = now + fade_interval;
    }
    // A blackout must not wait for the look at the files.
    if (std::exchange(applied_live_, live_) != live_ || cues_moved || is_fading) apply_settings();
    if (!dirty_ && now < next_check_) return false;
    bool changed = std::exchange(dirty_, false);
    changed = check_quality(now) || changed;
    if (reconciler_->update(adaptive_.adapted(document_->settings), !refused_key_.empty(), now)) {
        use_parts();
        changed = true;
    }
    next_check_ = now + (reconciler_->is_busy() ? check_interval / 5 : check_interval);
    check_outputs(now);
    changed = check_absences() || changed;
    if (check_classes() || changed || sizes() != fitted_sizes_ || engine_.self_aim().has_news()) apply_settings();
    // The camera, the output and the calibration of another show arrive one after the other.
    if (!restart_settings_ && std::ranges::none_of(reconciler_->pending(), &PendingChange::is_loading)) {
        const std::string& size_mismatch = calibrations_.problem();
        warn_of(last_size_mismatch_, size_mismatch.empty()
                                         ? ""
                                         : size_mismatch + "; the camera's image is stretched over the output instead");
    }
    return true;
}

bool ShowControl::check_quality(TimePoint now) {
    const Settings &wanted = document_->settings, &running = reconciler_->running();
    const OutputSettings& output = wanted.outputs.front();
    // Software rendering promises no frame, and another model starts at its own size.
    const bool enabled = output.adaptive && output.governor && !graphics_.in_software &&
                         wanted.model == running.model &&
                         std::exchange(wanted_model_size_, wanted.model_size) == wanted.model_size;
    if (!adaptive_.step(engine_, enabled, now)) return false;
    const std::string words = describe(adaptive_.quality());
    notify_(Severity::info, words.empty() ? "The picture and the model are at full resolution again" : words);
    return true;
}

void ShowControl::use_parts() {
    ShowParts parts = reconciler_->parts();
    calibrations_.stored = std::move(parts.calibrations);
    calibrations_.stored_cameras = std::move(parts.camera_calibrations);
    videos_ = std::move(parts.videos);
    inputs_ = std::move(parts.inputs);
    engine_.use(std::move(parts.engine));
}

bool ShowControl::check_classes() {
    const std::vector<CameraStatus> cameras = engine_.cameras();
    std::vector<ObserverStatus> observers;
    for (const CameraStatus& camera : cameras)
        observers.insert(observers.end(), camera.observers.begin(), camera.observers.end());
    if (std::ranges::count(observers, "", &ObserverStatus::name) > 0) return false;
    const std::vector<ClassNames> classes = by_number(cameras, std::mem_fn(&ObserverStatus::class_names));
    if (std::ranges::none_of(reconciler_->pending(), &PendingChange::is_loading))
        warn_of(last_unmet_need_, unmet_need(wanted_.looks[player_.state().running], observers));
    return std::exchange(observers_classes_, classes) != classes;
}

Show ShowControl::running_show() const {
    Show show = with_live_state({reconciler_->running(), {}, document_->performers}, live_);
    const std::vector<Look>& cues = drawn_cues_;
    const std::size_t on_stage = sync_.on_stage(player_);
    std::vector<std::size_t> places = player_.places_to_load();
    if (!std::ranges::binary_search(places, on_stage))
        places.insert(std::ranges::lower_bound(places, on_stage), on_stage);
    for (const std::size_t place : places) {
        Look& look = show.looks.emplace_back(cues[place]);
        if (place == on_stage) look.fade_s = std::max(0.0, look.fade_s - to_seconds(sync_.missed()));
    }
    if (const std::string& idle = show.settings.idle_look;
        !idle.empty() && std::ranges::count(show.looks, idle, &Look::name) == 0)
        std::ranges::copy_if(cues, std::back_inserter(show.looks), [&](const Look& cue) { return cue.name == idle; });
    show.looks.push_back({.name = dark_look, .fade_s = 0});
    show.settings.look = level_ == 0 && player_.state().faded_out ? dark_look : cues[on_stage].name;
    show.settings.dimmer *= level_;
    if (options_.simulator != nullptr) show.settings = options_.simulator->adapt(show.settings, graphics_.in_software);
    return show;
}

CalibrationSelector::Sizes ShowControl::sizes() const {
    const Settings& running = reconciler_->running();
    CalibrationSelector::Sizes sizes;
    for (std::size_t index = 0; index < running.cameras.size(); ++index)
        sizes.cameras.push_back(engine_.capture(index).size());
    for (std::size_t index = 0; index < running.outputs.size(); ++index)
        sizes.outputs.push_back(index < engine_.output_count() ? engine_.output(index).size()
                                                               : graphics_.size_of(running.outputs[index], index));
    return sizes;
}

std::vector<OutputSetup> ShowControl::output_setups(const Show& show) const {
    const ClassTable classes(observers_classes_);
    std::vector<OutputSetup> setups = followspot::output_setups(show, calibrations_.in_use(), graphics_);
    for (OutputSetup& setup : setups) {
        setup.state.clocks = sync_.clocks();
        if (show.settings.outputs.size() > 1) setup.state.cue_start = cue_start_;
        setup.look_set.class_names = *classes.names();
        if (options_.previews) setup.state.copy = RenderState::Copy::small;
    }
    return setups;
}

void ShowControl::warn_of(std::string& last, const std::string& problem) const {
    if (std::exchange(last, problem) != problem && !problem.empty()) notify_(Severity::warning, problem);
}

void ShowControl::apply_settings() {
    const Show show = running_show();
    const Settings& settings = show.settings;
    if (std::exchange(started_cue_, settings.look) != settings.look) cue_start_ = Clock::now();
    fitted_sizes_ = sizes();
    calibrations_.fit(settings, fitted_sizes_);
    std::vector<OutputSetup> setups = output_setups(show);
    EngineOptions options = engine_options(settings, calibrations_.in_use(), calibrations_.cameras_in_use());
    common_picture_ = setups.front().state.common_view.size;
    Venue venue = *options.tracking.venue;
    engine_.self_aim().keep_outputs(setups.size());
    for (std::size_t index = 0; index < setups.size(); ++index) {
        RenderState& state = setups[index].state;
        const SelfAimSetup aim{settings.outputs[index].self_aim, calibrations_.in_use()[index],
                               calibrations_.cameras_in_use(), setups[index].render.area, state.light_delay};
        apply_correction(engine_.self_aim().configure(index, aim), state, venue.projectors[index]);
        if (away_[index]) venue.beams[index].brightness = 0;
    }
    options.tracking.venue = std::make_shared<const Venue>(std::move(venue));
    for (std::size_t index = 0; index < engine_.output_count(); ++index) {
        Output& output = engine_.output(index);
        output.use_video(videos_[index], settings.outputs[index].matte);
        output.change_state([&](RenderState& state) {
            // A calibration's pattern, and its need for whole copies, are not settings.
            const RenderState before = std::exchange(state, setups[index].state);
            state.pattern = before.pattern;
            state.detail = adaptive_.quality().detail;
            if (before.copy == RenderState::Copy::whole) state.copy = before.copy;
        });
        if (std::exchange(look_sets_[index], setups[index].look_set) != look_sets_[index])
            output.looks().offer(look_sets_[index]);
    }
    options.tracking.class_names = observers_classes_;
    engine_.configure(options);
    for (std::size_t camera = 0; camera < settings.cameras.size(); ++camera)
        engine_.capture(camera).set_controls(camera_controls(settings.cameras[camera]));

    const std::vector<std::string> before = std::exchange(
        setting_problems_, setting_problems(show, ClassTable(observers_classes_), *options.tracking.venue));
    if (!calibrations_.camera_problem().empty()) setting_problems_.push_back(calibrations_.camera_problem());
    for (const std::string& problem : setting_problems_) {
        if (std::ranges::count(before, problem) == 0) notify_(Severity::warning, problem);
    }
}

std::string ShowControl::outputs_key(const Settings& settings) const {
    const Simulator* simulator = options_.simulator;
    return values_text(simulator != nullptr ? simulator->adapt(settings, graphics_.in_software) : settings,
                       output_paths);
}

/// True if a projector has gone or come back.
bool ShowControl::check_absences() {
    const std::bitset<max_outputs> before = std::exchange(away_, {});
    for (std::size_t index = 0; engine_.output_count() > 1 && index < engine_.output_count(); ++index) {
        away_[index] = engine_.output(index).context().is_away();
        if (away_[index] && !before[index])
            notify_(Severity::warning, text("projector ", index + 1, " is unplugged or off; the others go on"));
    }
    return away_ != before;
}

/// Shared simulations keep the shape that they were made with, so a venue that is calibrated anew may stretch them.
bool ShowControl::has_new_common_shape() const {
    constexpr double most_stretch = 1.1;
    const Size due = common_picture_, open = open_common_picture_;
    if (calibrations_.preview || !calibrations_.problem().empty() ||
        std::ranges::any_of(reconciler_->pending(), &PendingChange::is_loading))
        return false;
    if (due.width == 0 || open.width == 0) return due != open;
    const double stretch = 1.0 * due.width * open.height / due.height / open.width;
    return std::max(stretch, 1 / stretch) > most_stretch;
}

void ShowControl::check_outputs(TimePoint now) {
    const Settings& running = reconciler_->running();
    const Settings trial = with_values_of(running, document_->settings, output_paths);
    if (outputs_key(trial) != refused_key_) refused_key_.clear();
    const Settings& due = refused_key_.empty() ? trial : running;
    const bool lost = engine_.output_count() == 0 || engine_.is_lost();
    // The simulated stage has its own size and rate, so a source that is opening may change what is due.
    const bool source_is_opening = std::ranges::any_of(reconciler_->pending(), [&](const PendingChange& change) {
        return change.is_loading() && is_simulated(running) != is_simulated(document_->settings);
    });
    const bool differs = outputs_key(due) != open_key_ || has_new_common_shape();
    if (now >= outputs_retry_at_ && (lost || (differs && !source_is_opening))) {
        restart_settings_ = due;
        return;
    }
    restart_settings_.reset();
    if (!lost && !differs) reconciler_->take_outputs_of(due);
}

void ShowControl::open_outputs(GlSystem& gl, const Settings& settings) {
    if (engine_.is_lost()) notify_(Severity::warning, "the driver has reset the GPU; restarting the output");
    engine_.close_outputs();
    graphics_ = GlCapabilities(gl);
    const Settings before = reconciler_->running();
    reconciler_->take_outputs_of(settings);
    try {
        use_parts();
        apply_settings();
        const std::vector<OutputSetup> setups = output_setups(running_show());
        engine_.open_outputs(gl, setups, state_folder());
        open_common_picture_ = setups.front().state.common_view.size;
        look_sets_.clear();
        for (const OutputSetup& setup : setups) look_sets_.push_back(setup.look_set);
        // The setups lack self-aim's correction.
        dirty_ = true;
    } catch (...) {
        reconciler_->take_outputs_of(before);
        use_parts();
        throw;
    }
    open_key_ = outputs_key(reconciler_->running());
    last_output_problem_.clear();
    restart_settings_.reset();
}

void ShowControl::refuse_outputs(const Settings& settings, const std::string& cause) {
    const std::string changed = differing_paths(settings, reconciler_->running(), output_paths);
    if (changed.empty()) {
        warn_of(last_output_problem_, text("the output cannot be opened: ", cause, "; trying again"));
        outputs_retry_at_ = Clock::now() + 1s;
    } else {
        notify_(Severity::warning, text(changed, ": ", cause, "; the show goes on as it was"));
        refusal_ = {changed, cause};
        refused_key_ = outputs_key(settings);
    }
    check_outputs(Clock::now());
}

std::vector<Parameter> ShowControl::shader_inputs(const std::string& file) const {
    return engine_.output_count() > 0 ? engine_.output().looks().inputs_of(file) : std::vector<Parameter>();
}

bool ShowControl::cancel_loading(Duration patience) {
    reconciler_->cancel();
    for (const TimePoint end = Clock::now() + patience; reconciler_->is_busy(); std::this_thread::sleep_for(5ms)) {
        if (Clock::now() > end) return false;
    }
    return true;
}

ShowHealth ShowControl::health() const {
    const EngineStatus status = engine_.status();
    const RecentTiming timing = engine_.telemetry().recent(1s);
    const std::vector<FrameRecord>& frames = timing.frames;
    const bool is_drawing = frames.size() > 1 && Clock::now() - frames.back().presentation.time < 2s;
    const double rate = is_drawing ? fps(to_ms(frames.back().presentation.time - frames.front().presentation.time) /
                                         static_cast<double>(frames.size() - 1))
                                   : 0;
    const auto problem = [&]() -> std::string {
        if (!status.failed_projector().empty()) return status.failed_projector();
        if (display_away_) return "projector: it is not connected";
        if (!is_drawing) return "projector: no frames are drawn";
        if (!status.output_failure.empty()) return "projector: " + status.output_failure;
        if (!status.failed_camera().empty()) return status.failed_camera();
        if (const std::string& cause = status.cameras.front().source.problem; !cause.empty()) return "camera: " + cause;
        if (to_seconds(status.longest_silence()) > document_->settings.watchdog_s) return "detector: it has stopped";
        return status.detection_failure().empty() ? "" : "detector: " + status.detection_failure();
    };
    const std::vector<Look>& cues = document_->looks;
    const CueState& state = player_.state();
    return {rate,
            std::min(rate, fps(to_ms(timing.slowest_in_minute))),
            problem(),
            cue_number(cues, state.running),
            cues[state.running].name,
            state.next ? cue_number(cues, *state.next) : "",
            state.next ? cues[*state.next].name : ""};
}

ControlStatus ShowControl::status() const {
    ControlStatus status{document_,
                         live_,
                         player_.state(),
                         with_live_state({reconciler_->running(), {}}, live_).settings,
                         reconciler_->pending(),
                         calibrations_.stored,
                         calibrations_.in_use(),
                         calibrations_.problem(),
                         fitted_sizes_.outputs,
                         engine_.output_count() > 0 ? engine_.output().state().light_delay : Duration(),
                         restart_settings_,
                         adaptive_.quality()};
    status.connections = connections_of(reconciler_->parts());
    if (!refused_key_.empty() && refused_key_ != open_key_) status.pending.push_back(refusal_);
    return status;
}

}  // namespace followspot
