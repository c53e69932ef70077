#pragma once

// The console's panels. Each follows the desk for as long as it lives, so the set-up can show a second one.

#include <QLabel>

#include "app/ui/desk.h"

namespace followspot {

/// The simulated stage, the camera and the output, under the choice of what the mouse does on them.
QWidget* make_views_panel(Desk& desk);

QWidget* make_camera_panel(Desk& desk);
QWidget* make_projector_panel(Desk& desk);
QWidget* make_model_panel(Desk& desk);
QWidget* make_tracking_panel(Desk& desk);
QWidget* make_network_panel(Desk& desk);

/// The looks in the order of their cues, and the layers and parameters of the one that is shown.
QWidget* make_looks_panel(Desk& desk);

/// The list alone.
QWidget* make_cue_list(Desk& desk);

/// `report` gives the run's statistics as JSON.
QWidget* make_timing_panel(Desk& desk, const std::function<std::string()>& report);

/// A lamp for each of the camera, the detector and the projector, with what is wrong in words.
QWidget* make_status_lights(Desk& desk);

void show_health(QLabel& label, const Health& health);

/// Runs this model in place of the show's, without what was set for the old one.
void choose_model(Desk& desk, const std::string& model);

}  // namespace followspot
