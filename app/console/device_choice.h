#pragma once

// With several cameras or outputs, the console works on one of each at a time.

#include "app/console/console_model.h"
#include "show/areas.h"

namespace followspot {

/// Lists that choose them for the whole console. Each is hidden while the show has only one.
QWidget* make_camera_choice(ConsoleModel& console);
QWidget* make_output_choice(ConsoleModel& console);
/// Both, side by side.
QWidget* make_device_choices(ConsoleModel& console);

/// Such as " 2", or nothing while the show has only one.
std::string camera_number(const ConsoleModel& console);
std::string output_number(const ConsoleModel& console);

/// Rows for these settings of the chosen camera and output, by the paths of the first.
QWidget* make_device_form(ConsoleModel& console, std::vector<std::string> paths);

/// The chosen camera or output, whichever has this kind of area.
std::size_t device_with(const ConsoleModel& console, AreaKind kind);

}  // namespace followspot
