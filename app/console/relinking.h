#pragma once

#include "app/console/banner.h"
#include "app/console/console_model.h"

namespace followspot {

/// Looks for the show's files in the background. If some are missing, the banner offers to find them.
void check_for_missing_files(ConsoleModel& console, Banner& banner);

/// Asks for a folder, and relinks all the missing files that are somewhere under it as one step of undo.
void find_missing_files(ConsoleModel& console, Banner& banner);

}  // namespace followspot
