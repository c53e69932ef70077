#pragma once

#include "core/time.h"

namespace followspot {

/// NVIDIA's driver has one lock for the calls of all contexts. Render threads that send at once hand it over at every
/// call, and each then takes ten times as long. So they take turns. The wait is a spin, and a turn runs out after a
/// moment, so an output that stalls costs the others no more than that, once.
class DriverTurn {
public:
    DriverTurn() { take(); }
    DriverTurn(const DriverTurn&) = delete;
    DriverTurn& operator=(const DriverTurn&) = delete;
    ~DriverTurn() { give_back(); }

    /// As `finish_gl`. It ends the turn, and asks the driver only between the turns of others.
    void finish(TimePoint expected);

private:
    void take();
    void give_back();

    TimePoint end_;
};

}  // namespace followspot
