#include "core/track.h"

#include <algorithm>

namespace followspot {
namespace {

// An unseen object slows to a halt after covering this much time's worth of its speed.
constexpr Duration longest_coast = 400ms;

double ramp(TimePoint start, TimePoint time) {
    return std::clamp(ratio(time - start, fade_time), 0.0, 1.0);
}

}  // namespace

Placement place(const Track& track, TimePoint photon) {
    const double ahead_s = to_seconds(longest_coast) * std::tanh(ratio(photon - track.seen, longest_coast));
    return {box_around(track.centre + track.velocity * ahead_s, track.size),
            static_cast<float>(std::min(ramp(track.fade_in, photon), 1 - ramp(track.fade_out, photon)))};
}

}  // namespace followspot
