#pragma once

#include <QObject>
#include <QPointer>

#include "app/console/console.h"
#include "engine/snapshot.h"
#include "show/command.h"
#include "show/history.h"

namespace followspot {

/// All that widgets know of the show: they are shown its settings and snapshots, and send it changes. Main thread only.
class ConsoleModel {
public:
    ConsoleModel(LiveShow& live, ShowDocument& document, MessageQueue& messages, Notify notify);

    /// As it was last announced.
    const Show& show() const { return announced_; }
    const Snapshot& snapshot() const { return snapshot_; }
    const History& history() const { return history_; }
    ShowDocument& document() { return document_; }
    ShaderInputs shader_inputs() const;

    /// Changes the running show, as a step that can be undone. If `change` throws, says why and changes nothing.
    bool edit(const std::string& what, const std::function<void(Show&)>& change);
    bool set(const std::string& path, const Value& value);

    /// Moves along the cues. That is performing, so it is no step of undo.
    void go_to_cue(long index);

    /// Makes the present cue and dimmer those that the show opens with, once it is saved.
    void open_with_present_cue();

    void undo();
    void redo();

    /// Makes the changes from `show()` to this, as no step of undo.
    void apply(const Show& changed);

    /// Runs another show, with no history. A blackout holds, and a lock ends.
    void replace(const Show& other);

    /// For live state, which is no step of undo. If the command is wrong, says why.
    void execute(Command command);

    void lock_to(std::uint32_t id);
    Telemetry& telemetry();

    /// For what is more than a setting: calibrating, and the identify card.
    LiveShow& live() { return live_; }

    void tell(Severity severity, const std::string& words) const { notify_(severity, words); }

    /// Runs `work`, and tells of its failure.
    bool attempt(const std::function<void()>& work) const;

    /// Each is called at once, and then for as long as `owner` lives.
    void on_show(QObject* owner, std::function<void()> listener);
    void on_snapshot(QObject* owner, std::function<void()> listener);
    void on_message(std::function<void(const MessageQueue::Message&)> listener) { show_message_ = std::move(listener); }

    /// Takes a snapshot, and notices what the file, OSC or a reloaded shader have changed.
    void refresh();

    /// Tells the listeners that the show or its file is another.
    void announce();

    /// The layer of the current look that the operator works on.
    int layer = 0;

private:
    using Listeners = std::deque<std::pair<QPointer<QObject>, std::function<void()>>>;

    static void call(const Listeners& listeners);

    LiveShow& live_;
    ShowDocument& document_;
    MessageQueue& messages_;
    Notify notify_;
    History history_;
    Show announced_;
    Snapshot snapshot_;
    Listeners show_listeners_, snapshot_listeners_;
    std::function<void(const MessageQueue::Message&)> show_message_;
};

}  // namespace followspot
