#pragma once

#include <QWidget>

#include "app/console/console_model.h"

namespace followspot {

/// The floor from above: where each device hangs and what it covers, the named surfaces, and who is where.
QWidget* make_venue_plan(ConsoleModel& console);

}  // namespace followspot
