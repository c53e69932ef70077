#pragma once

#include <cstdint>

#include "core/time.h"

namespace followspot {

/// Where a playhead is, as the render thread last said. The decoder and the sound both follow it.
struct PlayClock {
    TimePoint photon = TimePoint::min();  ///< When the audience sees `travel`.
    Duration travel{};
    double speed = 0;  ///< Zero while it is paused, or waits to start.
    float gain = 0;    ///< Of its sound.
    std::uint32_t jumps = 0;
    Duration jumped_to{};
};

}  // namespace followspot
