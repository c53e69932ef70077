#pragma once

#include "app/console/console_model.h"

class QMenu;
class QToolBar;

namespace followspot {

/// Adds what must always be in reach: the cues' keys, the dimmer, freeze and the blackout. Their actions, whose keys
/// work in every window of the console, go into `menu`.
void add_master_controls(ConsoleModel& console, QToolBar& bar, QMenu& menu);

}  // namespace followspot
