#include "app/console/console_model.h"

#include <utility>

#include "app/console/thumbnails.h"
#include "app/console/widgets.h"
#include "engine/live_show.h"
#include "render/shader/shader_file.h"
#include "show/cues.h"
#include "show/devices.h"

namespace followspot {

ConsoleModel::ConsoleModel(LiveShow& live, ShowDocument& document, MessageQueue& messages, Notify notify)
    : live_(live),
      document_(document),
      messages_(messages),
      notify_(std::move(notify)),
      status_(live.control()),
      announced_(status_->show()),
      snapshot_(take_snapshot(live)),
      selected_cue_(status_->cues.running),
      thumbnails_(std::make_unique<Thumbnails>(draws_cues)) {}

ConsoleModel::~ConsoleModel() {
    wait_for_background();
}

std::shared_ptr<const Show> ConsoleModel::shared_show() const {
    return status_->document;
}

const CueState& ConsoleModel::cues() const {
    return status_->cues;
}

ShaderInputs ConsoleModel::shader_inputs() const {
    return [this](const std::string& file) {
        if (std::vector<Parameter> loaded = live_.shader_inputs(file); !loaded.empty()) return loaded;
        // In a long list the output loads only the cues near the playhead.
        std::error_code missing;
        const auto saved = std::filesystem::last_write_time(file, missing);
        auto& [version, inputs] = read_shaders_[file];
        try {
            if (std::exchange(version, saved) != saved) inputs = read_shader(file).parameters();
        } catch (const Error&) {
            inputs.clear();
        }
        return inputs;
    };
}

std::vector<Control> ConsoleModel::read(const Controls& controls) {
    std::vector<Control> found = controls(announced_);
    for (Control& control : found) control.assign = nullptr;
    return found;
}

void ConsoleModel::select(std::size_t cue, std::size_t layer) {
    selected_cue_ = cue;
    selected_layer_ = layer;
    pass_on(News::show);
}

void ConsoleModel::choose(DevicePair devices) {
    if (!holds_devices_) devices_ = devices;
    snapshot_ = take_snapshot(live_, devices_);
    pass_on(News::show);
}

std::string ConsoleModel::chosen_path(const std::string& path) const {
    return device_path(path, path.starts_with("camera.")   ? devices_.camera
                             : path.starts_with("output.") ? devices_.output
                                                           : 0);
}

bool ConsoleModel::attempt(const std::function<void()>& work) const {
    try {
        work();
        return true;
    } catch (const std::exception& error) {
        tell(Severity::warning, error.what());
        return false;
    }
}

bool ConsoleModel::execute(Command command) {
    const bool done = attempt([&] { live_.execute(std::move(command)); });
    pass_on(take_status());
    return done;
}

void ConsoleModel::check_unlocked() const {
    if (show_mode_) fail("nothing can be edited in show mode");
}

bool ConsoleModel::edit(const std::string& what, const std::function<void(Show&)>& change) {
    // Rows and places are those of the show that the operator sees.
    Show before = announced_, after = announced_;
    const bool accepted = attempt([&] {
        check_unlocked();
        about(what, [&] { change(after); });
        after = with_live_state_of(std::move(after), before);
        history_.record(what, before, after, clock());
        live_.execute(EditShow{std::move(before), std::move(after)});
    });
    announce();
    return accepted;
}

bool ConsoleModel::set(const std::string& path, const Value& value) {
    if (is_live(path)) return execute(SetValue{path, value});
    // The Edit menu names the step.
    std::string name = path.substr(path.rfind('.') + 1);
    std::ranges::replace(name, '_', ' ');
    return edit("the " + name, [&](Show& changed) { control_at(changed, path, shader_inputs()).assign(value); });
}

void ConsoleModel::apply(Show changed) {
    live_.execute(EditShow{show(), std::move(changed)});
    announce();
}

void ConsoleModel::open_with_present_cue() {
    document_.open_with(show());
    announce();
}

void ConsoleModel::undo() {
    attempt([&] {
        check_unlocked();
        pass_on(take_status());
        apply(about("Undo " + history_.next_undo(), [&] { return history_.undo(show()); }));
    });
}

void ConsoleModel::redo() {
    attempt([&] {
        check_unlocked();
        pass_on(take_status());
        apply(about("Redo " + history_.next_redo(), [&] { return history_.redo(show()); }));
    });
}

void ConsoleModel::replace(Show other) {
    history_ = {};
    devices_ = {};
    live_.execute(OpenShow{std::move(other)});
    take_status();
    select(cues().running, 0);
}

void ConsoleModel::go() {
    constexpr Duration double_press = 400ms;
    if (last_go_ && clock() - *last_go_ < double_press) return;
    last_go_ = clock();
    execute(StepCues{1});
}

void ConsoleModel::stop() {
    execute(live_.control()->cues.faded_out ? Command(SetValue{"master.blackout", true}) : FadeOut());
}

void ConsoleModel::toggle(const std::string& path) {
    set(path, !std::get<bool>(find_setting(path)->get(live_.control()->running)));
}

void ConsoleModel::lock_to(std::uint32_t id) {
    execute(LockTo{id});
}

void ConsoleModel::set_show_mode(bool on) {
    show_mode_ = on;
    announce();
}

void ConsoleModel::on_show(QObject* owner, std::function<void()> listener) {
    show_listeners_.emplace_back(owner, std::move(listener)).second();
}

void ConsoleModel::on_playback(QObject* owner, std::function<void()> listener) {
    playback_listeners_.emplace_back(owner, std::move(listener)).second();
}

void ConsoleModel::on_snapshot(QObject* owner, std::function<void()> listener) {
    snapshot_listeners_.emplace_back(owner, std::move(listener)).second();
}

void ConsoleModel::call(const Listeners& listeners) {
    // A listener may add others.
    for (std::size_t next = 0; next < listeners.size();) {
        const auto& [owner, listener] = listeners[next++];
        if (owner) listener();
    }
}

ConsoleModel::News ConsoleModel::take_status() {
    const std::shared_ptr<const ControlStatus> old = std::exchange(status_, live_.control());
    if (status_->document != old->document) {
        const std::vector<Look>& before = old->document->looks;
        selected_cue_ = follow_cue(status_->document->looks, before, std::min(selected_cue_, before.size() - 1));
        announced_ = status_->show();
        ++revision_;
        return News::show;
    }
    announced_ = with_live_state(std::move(announced_), status_->live);
    LiveState but_for_cue = old->live;
    but_for_cue.cue = status_->live.cue;
    return but_for_cue != status_->live ? News::show : old->cues != status_->cues ? News::playback : News::none;
}

void ConsoleModel::pass_on(News news) {
    selected_cue_ = std::min(selected_cue_, announced_.looks.size() - 1);
    selected_layer_ =
        std::min(selected_layer_, std::max<std::size_t>(announced_.looks[selected_cue_].layers.size(), 1) - 1);
    devices_ = {std::min(devices_.camera, announced_.settings.cameras.size() - 1),
                std::min(devices_.output, announced_.settings.outputs.size() - 1)};
    if (news == News::show) call(show_listeners_);
    if (news != News::none) call(playback_listeners_);
}

void ConsoleModel::announce() {
    take_status();
    pass_on(News::show);
}

void ConsoleModel::refresh() {
    for (Listeners* listeners : {&show_listeners_, &playback_listeners_, &snapshot_listeners_})
        std::erase_if(*listeners, [](const auto& listener) { return listener.first.isNull(); });
    pass_on(take_status());
    if (std::optional<Show> edited = show_mode_ ? std::nullopt : document_.poll(show(), Clock::now(), false)) {
        history_.record("the edit on disk", show(), *edited, clock());
        apply(std::move(*edited));
    }
    snapshot_ = take_snapshot(live_, devices_);
    thumbnails_->collect();
    call(snapshot_listeners_);
    for (const MessageQueue::Message& message : messages_.take()) {
        if (show_message_) show_message_(message);
    }
}

}  // namespace followspot
