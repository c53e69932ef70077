#pragma once

class QWidget;

namespace followspot {

class ConsoleModel;

/// Calibrates all of a show's cameras and outputs together.
QWidget* make_venue_dialog(ConsoleModel& console, QWidget* parent);
QWidget* make_venue_calibration_button(ConsoleModel& console);

}  // namespace followspot
