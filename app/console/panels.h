#pragma once

// The console's panels. Each follows the console's model for as long as it lives, so the set-up can show a second one.

#include <QLabel>

#include "app/console/console_model.h"

class QMenu;

namespace followspot {

/// The simulated stage, the camera and the output, under the choice of what the mouse does on them.
QWidget* make_views_panel(ConsoleModel& console);

QWidget* make_camera_panel(ConsoleModel& console);
QWidget* make_projector_panel(ConsoleModel& console);
QWidget* make_model_panel(ConsoleModel& console);
QWidget* make_performers_panel(ConsoleModel& console);
QWidget* make_props_panel(ConsoleModel& console);
QWidget* make_tracking_panel(ConsoleModel& console);
QWidget* make_network_panel(ConsoleModel& console);
QWidget* make_venue_panel(ConsoleModel& console);
QWidget* make_areas_panel(ConsoleModel& console);
QWidget* make_trim_panel(ConsoleModel& console);

/// Its arrows, its readout and its reset.
QWidget* make_trim_pad(ConsoleModel& console);

/// The cue list. What can be done to it is also added to `menu`.
QWidget* make_cues_panel(ConsoleModel& console, QMenu& menu);

/// The layers and parameters of the selected cue.
QWidget* make_looks_panel(ConsoleModel& console);

/// The selected cue on the live tracks, and whether edits of it show on stage.
QWidget* make_preview_panel(ConsoleModel& console);

/// `report` gives the run's statistics as JSON.
QWidget* make_timing_panel(ConsoleModel& console, const std::function<std::string()>& report);

/// The histogram of frame times and the minimum FPS, on one line.
QWidget* make_timing_strip(ConsoleModel& console, std::function<void()> clicked);

/// A lamp for each of the camera, the detector and the projector, with what is wrong in words.
QWidget* make_status_lights(ConsoleModel& console);

void show_health(QLabel& label, const Health& health);

/// Disables a widget or an action in show mode.
template <typename Control>
Control* enable_while_editing(ConsoleModel& console, Control* control) {
    console.on_show(control, [control, &console] { control->setEnabled(!console.in_show_mode()); });
    return control;
}

/// Pops up a menu, at this place on the screen, that names the track with this identity.
void offer_names(ConsoleModel& console, QWidget* parent, QPoint place, std::uint32_t id);

/// Adds a layer to the selected cue that shows this picture, shader or video on these classes, or on all.
void add_file_layer(ConsoleModel& console, const std::string& file, const std::string& classes = {});

/// Runs this model in place of the show's, without what was set for the old one.
void choose_model(ConsoleModel& console, const std::string& model);

}  // namespace followspot
