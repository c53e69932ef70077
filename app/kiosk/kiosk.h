#pragma once

#include "app/run/run_options.h"
#include "show/show_document.h"

namespace followspot {

/// Runs a show unattended, until the exit key, a signal or the run's length. This process becomes a supervisor, and
/// starts its own command line again as the engine. Throws if the first engine cannot start the show.
void run_kiosk(const std::filesystem::path& file, const Overrides& overrides, const RunOptions& options,
               const Notify& notify);

/// The engine's side of that.
void run_kiosk_engine(const std::filesystem::path& file, const Overrides& overrides, RunOptions options,
                      const Notify& notify);

}  // namespace followspot
