#include "media/codec/play_range.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

Duration next_frame_edge(Duration time, Duration period) {
    // Neither a typed time nor the period is exact.
    constexpr double slack_frames = 0.002;
    return period * std::llround(std::ceil(ratio(time, period) - slack_frames));
}

}  // namespace

Duration PlayRange::travel_to(Duration time) const {
    return std::max(std::min(next_frame_edge(time, frame_period), out - frame_period) - in, Duration::zero());
}

PlayRange play_range(const ClipInfo& clip, PlayRange::Mode mode, Duration in, Duration out) {
    const Duration period = std::min(clip.frame_period, std::max(clip.length, Duration(1)));
    PlayRange range{mode, next_frame_edge(in, period), clip.length, period};
    if (out > 0s) range.out = std::min(next_frame_edge(out, period), clip.length);
    if (range.length() < period / 2 || range.length() <= 0s)
        fail("there is no frame between the in and out points; the clip lasts ", fixed(to_seconds(clip.length), 2),
             " s");
    if (range.repeats() && range.length() < period * 3 / 2) range.mode = PlayRange::Mode::hold;
    return range;
}

}  // namespace followspot
