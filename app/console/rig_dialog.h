#pragma once

class QWidget;

namespace followspot {

class ConsoleModel;

/// The button that opens the check of the rig, as `doctor --rig` makes it.
QWidget* make_rig_check_button(ConsoleModel& console);

}  // namespace followspot
