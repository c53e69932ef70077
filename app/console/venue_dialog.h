#pragma once

class QWidget;

namespace followspot {

class ConsoleModel;

/// Opens the dialog that calibrates all of a show's cameras and outputs together.
QWidget* make_venue_calibration_button(ConsoleModel& console);

}  // namespace followspot
