#pragma once

#include <algorithm>
#include <thread>

#include "core/time.h"

namespace followspot {

/// A sleep ends late by up to about this much, so a thread spins for this long on either side of an event.
inline constexpr Duration spin_time = 200us;

/// One step of waiting for something that can only be polled and is expected at `expected`: returns at once
/// close to that time, and otherwise takes a nap short enough to notice a surprise.
inline void pause_for_event(TimePoint expected) {
    constexpr Duration nap = 100us;
    const Duration left = expected - Clock::now();
    if (std::chrono::abs(left) > spin_time) std::this_thread::sleep_for(nap);
}

inline void sleep_precisely_until(TimePoint time) {
    std::this_thread::sleep_until(time - spin_time);
    while (Clock::now() < time) {
    }
}

}  // namespace followspot
