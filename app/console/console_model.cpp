#include "app/console/console_model.h"

#include <utility>

#include "engine/live_show.h"

namespace followspot {

ConsoleModel::ConsoleModel(LiveShow& live, ShowDocument& document, MessageQueue& messages, Notify notify)
    : live_(live),
      document_(document),
      messages_(messages),
      notify_(std::move(notify)),
      announced_(live.show()),
      snapshot_(take_snapshot(live)) {}

void ConsoleModel::execute(Command command) {
    attempt([&] { live_.execute(std::move(command)); });
    announce();
}

void ConsoleModel::lock_to(std::uint32_t id) {
    execute(LockTo{id});
}

Telemetry& ConsoleModel::telemetry() {
    return live_.engine().telemetry();
}

void ConsoleModel::apply(const Show& changed) {
    execute(EditShow{show(), changed});
}

ShaderInputs ConsoleModel::shader_inputs() const {
    return [this](const std::string& file) { return live_.shader_inputs(file); };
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

bool ConsoleModel::edit(const std::string& what, const std::function<void(Show&)>& change) {
    const Show before = live_.show();
    Show after = before;
    const bool accepted = attempt([&] { about(what, [&] { change(after); }); });
    if (accepted) {
        history_.record(what, before, after, Clock::now());
        live_.execute(EditShow{before, after});
    }
    announce();
    return accepted;
}

bool ConsoleModel::set(const std::string& path, const Value& value) {
    return edit(path, [&](Show& changed) { control_at(changed, path, shader_inputs()).assign(value); });
}

void ConsoleModel::go_to_cue(long index) {
    execute(GoToCue{index});
}

void ConsoleModel::open_with_present_cue() {
    document_.open_with(show());
    announce();
}

void ConsoleModel::undo() {
    apply(history_.undo(show()));
}

void ConsoleModel::redo() {
    apply(history_.redo(show()));
}

void ConsoleModel::replace(const Show& other) {
    history_ = {};
    execute(OpenShow{other});
}

void ConsoleModel::on_show(QObject* owner, std::function<void()> listener) {
    show_listeners_.emplace_back(owner, std::move(listener)).second();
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

void ConsoleModel::announce() {
    announced_ = live_.show();
    layer = std::clamp<int>(layer, 0, std::max<long>(std::ssize(show().looks[show().current_look()].layers) - 1, 0));
    call(show_listeners_);
}

void ConsoleModel::refresh() {
    for (Listeners* listeners : {&show_listeners_, &snapshot_listeners_})
        std::erase_if(*listeners, [](const auto& listener) { return listener.first.isNull(); });
    if (live_.show() != announced_) announce();
    if (const std::optional<Show> edited = document_.poll(show(), Clock::now(), false)) {
        history_.record("the edit on disk", show(), *edited, Clock::now());
        apply(*edited);
    }
    snapshot_ = take_snapshot(live_);
    call(snapshot_listeners_);
    for (const MessageQueue::Message& message : messages_.take()) {
        if (show_message_) show_message_(message);
    }
}

}  // namespace followspot
