#pragma once

// The console's panels. Each follows the console's model for as long as it lives, so the set-up can show a second one.

#include <QLabel>

#include "app/console/console_model.h"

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

/// The looks in the order of their cues, and the layers and parameters of the one that is shown.
QWidget* make_looks_panel(ConsoleModel& console);

/// The list alone.
QWidget* make_cue_list(ConsoleModel& console);

/// `report` gives the run's statistics as JSON.
QWidget* make_timing_panel(ConsoleModel& console, const std::function<std::string()>& report);

/// A lamp for each of the camera, the detector and the projector, with what is wrong in words.
QWidget* make_status_lights(ConsoleModel& console);

void show_health(QLabel& label, const Health& health);

/// Pops up a menu, at this place on the screen, that names the track with this identity.
void offer_names(ConsoleModel& console, QWidget* parent, QPoint place, std::uint32_t id);

/// Adds a layer to the current look that shows this picture, shader or video on these classes, or on all.
void add_file_layer(ConsoleModel& console, const std::string& file, const std::string& classes = {});

/// Runs this model in place of the show's, without what was set for the old one.
void choose_model(ConsoleModel& console, const std::string& model);

}  // namespace followspot
