#include "core/stamp_smoother.h"

#include <algorithm>
#include <cmath>

namespace followspot {

/// An alpha-beta filter whose gains are those of a straight line through the stamps so far.
TimePoint StampSmoother::smooth(TimePoint stamp) {
    constexpr int memory = 60;
    constexpr double most_steps = 8, most_jitter = 0.3;
    constexpr Duration most_correction = 4ms, rounding = 10us;
    const Duration interval = stamp - last_;
    const double steps = count_ > 1 ? std::round(ratio(interval, period_)) : 0;
    const Duration surprise = interval - scaled(period_, steps);
    if (steps < 1 || steps > most_steps || abs(surprise) > scaled(period_, most_jitter)) {
        count_ = count_ > 0 && interval > Duration::zero() ? 2 : 1;
        period_ = interval;
        return last_ = stamp;
    }
    count_ = std::min(count_ + 1, memory);
    const double weights = count_ * (count_ + 1.0);
    period_ += scaled(surprise, 6 / weights / steps);
    last_ = stamp - scaled(surprise, 1 - 2 * (2 * count_ - 1) / weights);
    return abs(last_ - stamp) < rounding ? stamp : std::clamp(last_, stamp - most_correction, stamp + most_correction);
}

}  // namespace followspot
