#pragma once

#include <array>

#include "core/time.h"

namespace followspot {

/// How long to allow for the next draw. It covers all but about one draw in a hundred of the last seconds, and a
/// stall for as long as another is to be feared. Never allocates, and reads no clock.
class DrawForecast {
public:
    /// `first` is allowed until some draws have been seen.
    explicit DrawForecast(Duration first);

    /// `excused` is for a draw that is known to be unlike the others, such as one beside a load.
    void add(Duration draw, Duration period, TimePoint now, bool excused);

    Duration allowance() const;

private:
    std::array<Duration, 5> peaks_{};  ///< The slowest draw in each of the last spans of time.
    std::size_t spans_ = 0;
    TimePoint span_end_;
    Duration peak_{};   ///< Of the span that is under way.
    Duration usual_;    ///< The median of `peaks_`.
    Duration stall_{};  ///< The slowest draw that `usual_` did not cover, while it is feared.
    TimePoint stall_at_;
    Duration fear_{};  ///< For how long. It doubles whenever a stall returns.
};

}  // namespace followspot
