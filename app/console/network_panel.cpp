// Each link to the outside as it is now, over the settings of all of them.

#include <QLineEdit>

#include "app/console/form.h"
#include "app/console/panels.h"
#include "app/console/widgets.h"
#include "core/text.h"
#include "engine/live_show.h"
#include "io/midi_receiver.h"

namespace followspot {
namespace {

std::string words_for(const Connection& connection, TimePoint now) {
    std::string words = connection.name + "\n    ";
    if (!connection.fault.empty()) words += "FAULT: " + connection.fault + "\n    ";
    words += connection.last_time
                 ? text(connection.last_message, ", ", fixed(to_seconds(now - *connection.last_time), 0), " s ago; ",
                        connection.messages, " in all")
                 : "nothing yet";
    return connection.dropped > 0 ? text(words, ", ", connection.dropped, " dropped") : words;
}

QWidget* make_connection_list(ConsoleModel& console) {
    QLabel* list = plain_label();
    list->setObjectName("connections");
    console.on_snapshot(list, [list, &console] {
        constexpr std::array<std::string_view, 8> ours{"network.", "dmx.",  "zones",     "schedule",
                                                       "stage.",   "midi.", "timecode.", "link."};
        const std::shared_ptr<const ControlStatus> status = console.live().control();
        std::string lines;
        for (const PendingChange& change : status->pending) {
            const auto is_its = [&](std::string_view start) { return change.setting.starts_with(start); };
            if (!change.is_loading() && std::ranges::any_of(ours, is_its))
                lines += text(change.setting, "\n    FAULT: ", change.cause, "\n");
        }
        for (const Connection& connection : status->connections) lines += words_for(connection, Clock::now()) + "\n";
        list->setText(qtext(lines.empty() ? "None. Set one up below." : trimmed(lines)));
    });
    return list;
}

/// The MIDI input's, once a key or a knob has been moved.
Connection last_move(ConsoleModel& console) {
    const std::shared_ptr<const ControlStatus> status = console.live().control();
    const auto found =
        std::ranges::find_if(status->connections, [](const Connection& one) { return !one.control.empty(); });
    return found != status->connections.end() ? *found : Connection();
}

QWidget* make_midi_learn(ConsoleModel& console) {
    auto* target = new QLineEdit("go");
    target->setObjectName("midi_target");
    target->setAccessibleName("What the key or knob is to do");
    set_help(target, "An action such as go or cue 5, or a setting such as dimmer");
    const auto seen = std::make_shared<std::optional<TimePoint>>();
    QPushButton* learn = button("Learn", "Patches the next key or knob that you move to this",
                                [&console, seen] { *seen = last_move(console).last_time; });
    learn->setObjectName("midi_learn");
    learn->setCheckable(true);
    console.on_snapshot(learn, [&console, target, learn, seen] {
        learn->setEnabled(!console.show().settings.midi.input.empty());
        learn->setText(learn->isChecked() ? "Move it now" : "Learn");
        const Connection move = learn->isChecked() ? last_move(console) : Connection();
        if (!move.last_time || move.last_time == *seen) return;
        learn->setChecked(false);
        console.edit("Learn MIDI", [&](Show& show) {
            std::string& patch = show.settings.midi.patch;
            patch = with_learned(patch, move.control, target->text().toStdString());
        });
    });
    auto* row = new QWidget;
    row->setLayout(row_of({target, learn}));
    row->layout()->setContentsMargins({});
    return row;
}

}  // namespace

QWidget* make_network_panel(ConsoleModel& console) {
    return column_of(
        {plain_label("Connections", "heading"),
         make_connection_list(console),
         plain_label("Control", "heading"),
         plain_label("A lighting desk can send /followspot/go, /cue/12.5/start, /dimmer and /blackout. Port 0 is off.",
                     "faint"),
         new Form(console, {"network.osc_port", "network.osc_address", "network.oscquery_port"}),
         plain_label("DMX", "heading"),
         new Form(console, {"network.artnet_port", "dmx.artnet_universe", "network.sacn_port", "dmx.sacn_universe",
                            "dmx.address", "dmx.patch", "dmx.on_loss"}),
         plain_label("MIDI", "heading"),
         new Form(console, {"midi.input", "midi.output", "midi.system", "midi.device_id", "midi.patch"}),
         make_midi_learn(console),
         plain_label("Timecode", "heading"),
         new Form(console, {"timecode.source", "timecode.device", "timecode.channel", "timecode.freewheel_s",
                            "timecode.offset_ms"}),
         plain_label("Several machines", "heading"),
         new Form(console, {"link.port", "link.leader", "link.delay_ms"}),
         plain_label("Tracks out", "heading"),
         plain_label("Give HOST:PORT, such as 127.0.0.1:3333.", "faint"),
         new Form(console, {"network.osc_tracks", "network.tuio", "network.psn", "network.send"}),
         plain_label("The stage in metres", "heading"),
         new Form(console, {"stage.origin_x_m", "stage.origin_y_m", "stage.turn_deg", "stage.picture_width_m",
                            "stage.picture_depth_m", "stage.slots"}),
         plain_label("Zones", "heading"),
         new Form(console, {"zones.areas", "zones.events", "zones.classes", "zones.margin_m", "zones.leave_after_s",
                            "zones.cooldown_s", "zones.send_to"}),
         plain_label("Schedule", "heading"),
         new Form(console,
                  {"schedule.hours", "schedule.holidays", "schedule.events", "schedule.on_open", "schedule.on_close",
                   "schedule.time_zone", "schedule.projectors", "schedule.password", "schedule.warm_up_s"}),
         advanced(new Form(console, {"kiosk.overlay", "kiosk.watchdog_s"}))});
}

}  // namespace followspot
