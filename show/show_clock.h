#pragma once

#include "core/time.h"

namespace followspot {

/// A time that something outside keeps, as it runs against our own clock.
struct ShowClock {
    TimePoint at;
    Duration time{};  ///< What it read `at` that moment.
    bool running = true;

    Duration read(TimePoint now) const { return running ? time + (now - at) : time; }
    bool operator==(const ShowClock&) const = default;
};

/// A time on one of the `ShowClocks`.
struct ShowMoment {
    Duration time{};
    bool on_timecode = false;

    bool operator==(const ShowMoment&) const = default;
};

struct ShowClocks {
    ShowClock leader;  ///< Our own, unless we follow another machine.
    ShowClock timecode{.running = false};

    const ShowClock& of(const ShowMoment& moment) const { return moment.on_timecode ? timecode : leader; }
    Duration since(const ShowMoment& moment, TimePoint now) const { return of(moment).read(now) - moment.time; }
    bool operator==(const ShowClocks&) const = default;
};

}  // namespace followspot
