#pragma once

#include <memory>

#include "io/input.h"
#include "io/schedule.h"

namespace followspot {

/// Throws for a schedule or a projector's address that is wrong, naming the setting. Opens nothing.
void check_schedule(const ScheduleSettings& settings);

/// Runs the schedule, and switches its projectors. Throws as `check_schedule` does.
std::unique_ptr<Input> run_schedule(const ScheduleSettings& settings, const Notify& notify,
                                    std::function<WallTime()> clock = std::chrono::system_clock::now);

}  // namespace followspot
