#pragma once

#include <QWidget>

#include "app/console/console_model.h"

namespace followspot {

/// Leads from the demo to a show on a real rig. Every choice is live, so there is nothing to apply.
QWidget* make_setup_wizard(ConsoleModel& console, QWidget* parent, const std::function<void()>& calibrate);

}  // namespace followspot
