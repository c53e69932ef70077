#include "core/vsync_probe.h"

#include <algorithm>
#include <cmath>

namespace followspot {
namespace {

constexpr Duration hold_back = 1500us;
constexpr Duration shortest_period = 1900us;  // Just past 500 Hz.
constexpr Duration longest_period = 43ms;     // Just under 24 Hz.

template <std::size_t N>
Duration median(std::array<Duration, N> values) {
    std::ranges::sort(values);
    return values[N / 2];
}

}  // namespace

Duration VsyncProbe::delay() const {
    return frames_ % 2 == 1 ? hold_back : Duration::zero();
}

VsyncProbe::Verdict VsyncProbe::observe(TimePoint swap_end) {
    if (const int sample = frames_ - settling_frames; sample >= 0) {
        (delay() > Duration::zero() ? delayed_ : prompt_).at(sample / 2) = swap_end - last_end_;
    }
    last_end_ = swap_end;
    return ++frames_ < settling_frames + 2 * pairs ? Verdict::pending : judge();
}

VsyncProbe::Verdict VsyncProbe::judge() {
    const Duration typical = median(prompt_);
    if (typical < shortest_period) return Verdict::no_vsync;

    // A held-back frame may miss a refresh, and is then still on the grid.
    const Duration tolerance = std::min(hold_back / 2, typical / 6);
    Duration sum{};
    long refreshes = 0;
    const auto count_on_grid = [&](const auto& intervals) {
        int count = 0;
        for (const Duration interval : intervals) {
            const long steps = std::max(1L, std::lround(ratio(interval, typical)));
            if (std::chrono::abs(interval - steps * typical) > tolerance) continue;
            sum += interval;
            refreshes += steps;
            ++count;
        }
        return count;
    };
    constexpr int most = pairs * 3 / 4;
    const bool steady = count_on_grid(prompt_) >= most;
    const int delayed_on_grid = count_on_grid(delayed_);
    if (!steady || typical > longest_period) return Verdict::unclear;
    if (delayed_on_grid < most) return delayed_on_grid <= pairs - most ? Verdict::no_vsync : Verdict::unclear;
    period_ = sum / refreshes;
    return Verdict::vsync;
}

}  // namespace followspot
