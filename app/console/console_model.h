#pragma once

#include <QObject>
#include <QPointer>

#include "app/console/console.h"
#include "engine/snapshot.h"
#include "show/command.h"
#include "show/cue_player.h"
#include "show/history.h"

namespace followspot {

class Thumbnails;
struct ControlStatus;

/// All that widgets know of the show: they are shown its settings and snapshots, and send it changes. Main thread only.
class ConsoleModel {
public:
    /// Finds some controls in whichever show it is given.
    using Controls = std::function<std::vector<Control>(Show&)>;

    ConsoleModel(LiveShow& live, ShowDocument& document, MessageQueue& messages, Notify notify);
    ConsoleModel(const ConsoleModel&) = delete;
    ConsoleModel& operator=(const ConsoleModel&) = delete;
    ~ConsoleModel();

    /// As it was last announced.
    const Show& show() const { return announced_; }
    /// The same with no live state, for another thread. It never changes.
    std::shared_ptr<const Show> shared_show() const;
    const CueState& cues() const;
    /// Counts the changes to the show, but for those of its live state.
    std::uint64_t revision() const { return revision_; }
    const Snapshot& snapshot() const { return snapshot_; }
    const History& history() const { return history_; }
    ShowDocument& document() { return document_; }
    Thumbnails& thumbnails() { return *thumbnails_; }
    ShaderInputs shader_inputs() const;

    /// Their declarations and values, with no copy of the show. They cannot be assigned.
    std::vector<Control> read(const Controls& controls);

    /// The cue and the layer that the operator works on. Choosing them changes nothing on stage.
    std::size_t selected_cue() const { return selected_cue_; }
    std::size_t selected_layer() const { return selected_layer_; }
    void select(std::size_t cue, std::size_t layer);

    /// The selected layer of this show, or of an edited copy of it. Null if the cue has none.
    template <typename AnyShow>
    auto* layer_in(AnyShow& show) const {
        auto& layers = show.looks[std::min(selected_cue_, show.looks.size() - 1)].layers;
        return selected_layer_ < layers.size() ? &layers[selected_layer_] : nullptr;
    }

    /// The camera and the output that the operator works on. Choosing them changes nothing on stage.
    DevicePair devices() const { return devices_; }
    void choose(DevicePair devices);
    /// While a calibration is under way, others cannot be chosen.
    bool holds_devices() const { return holds_devices_; }
    void hold_devices(bool on) { holds_devices_ = on; }

    /// Their settings in this show, or in an edited copy of it.
    template <typename AnyShow>
    auto& camera_in(AnyShow& show) const {
        return show.settings.cameras.at(devices_.camera);
    }
    template <typename AnyShow>
    auto& output_in(AnyShow& show) const {
        return show.settings.outputs.at(devices_.output);
    }
    /// From the path of a setting of the first camera or output to that of the chosen one.
    std::string chosen_path(const std::string& path) const;

    /// Changes the document, as a step that can be undone, and never the live state. If `change` throws, or in show
    /// mode, says why and changes nothing.
    bool edit(const std::string& what, const std::function<void(Show&)>& change);
    /// An edit, or for live state a command.
    bool set(const std::string& path, const Value& value);

    /// Makes the present cue and dimmer those that the show opens with, once it is saved.
    void open_with_present_cue();

    void undo();
    void redo();

    /// Makes the changes from `show()` to this, as no step of undo.
    void apply(Show changed);

    /// Runs another show, with no history. A blackout holds, and a lock ends.
    void replace(Show other);

    /// For live state, which is no step of undo. If the command is wrong, says why.
    bool execute(Command command);

    /// A second GO that follows at once is taken for a slip of the finger.
    void go();
    /// Fades out, or blacks out if that has been asked for already.
    void stop();
    void toggle(const std::string& path);
    void lock_to(std::uint32_t id);

    /// In show mode nothing edits the document, not even a change to its file.
    bool in_show_mode() const { return show_mode_; }
    void set_show_mode(bool on);

    /// For what is more than a setting: calibrating, and the identify card.
    LiveShow& live() { return live_; }

    void tell(Severity severity, const std::string& words) const { notify_(severity, words); }

    /// Runs `work`, and tells of its failure.
    bool attempt(const std::function<void()>& work) const;

    /// Each is called at once, and then for as long as `owner` lives. Moving along the cues calls only those of
    /// `on_playback`, which also hear of all that `on_show` does.
    void on_show(QObject* owner, std::function<void()> listener);
    void on_playback(QObject* owner, std::function<void()> listener);
    void on_snapshot(QObject* owner, std::function<void()> listener);
    void on_message(std::function<void(const MessageQueue::Message&)> listener) { show_message_ = std::move(listener); }

    /// Takes a snapshot, and notices what the file, OSC or a follow have changed.
    void refresh();

    /// Tells the listeners that the show or its file is another.
    void announce();

    /// Times the operator's presses.
    std::function<TimePoint()> clock = Clock::now;
    /// Whether cues are drawn on the CPU, for the preview and the thumbnails.
    bool draws_cues = true;

private:
    using Listeners = std::deque<std::pair<QPointer<QObject>, std::function<void()>>>;
    enum class News { none, playback, show };

    static void call(const Listeners& listeners);
    News take_status();
    void pass_on(News news);
    void check_unlocked() const;

    LiveShow& live_;
    ShowDocument& document_;
    MessageQueue& messages_;
    Notify notify_;
    History history_;
    std::shared_ptr<const ControlStatus> status_;
    Show announced_;
    std::uint64_t revision_ = 1;
    Snapshot snapshot_;
    std::size_t selected_cue_ = 0, selected_layer_ = 0;
    DevicePair devices_;
    bool holds_devices_ = false;
    bool show_mode_ = false;
    std::optional<TimePoint> last_go_;
    std::unique_ptr<Thumbnails> thumbnails_;
    /// By file, with the time of the version that was read.
    mutable std::map<std::string, std::pair<std::filesystem::file_time_type, std::vector<Parameter>>> read_shaders_;
    Listeners show_listeners_, playback_listeners_, snapshot_listeners_;
    std::function<void(const MessageQueue::Message&)> show_message_;
};

}  // namespace followspot
