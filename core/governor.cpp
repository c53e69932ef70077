#include "core/governor.h"

#include <algorithm>
#include <numeric>

namespace followspot {
namespace {

// Covers the GPU's switch from OpenGL to CUDA, which events do not see. More costs inference rate; less delays draws.
constexpr Duration guard = 200us;
constexpr Duration vblank_clearance = 400us;
// One launch takes only this share of the room and the next tops it up, so a sudden slowdown overruns nothing.
constexpr double first_helping = 0.72;
constexpr Duration stale_forecast = 250ms;
constexpr Duration reaction_time = 100us;
constexpr Duration gap_start = 300us;

bool has_forecast(const Gap& gap, TimePoint now) {
    return gap.close != TimePoint() && now < gap.close + stale_forecast;
}

/// The part of a gap that lies on the same side of a vblank to be avoided as `now` does.
Duration room_at(const Gap& gap, TimePoint now) {
    TimePoint close = gap.close;
    if (gap.avoid_vblank && now < gap.vblank + vblank_clearance) close = std::min(close, gap.vblank - vblank_clearance);
    return std::max(Duration::zero(), close - guard - now);
}

}  // namespace

Governor::Governor(SliceCosts costs) : costs_(std::move(costs)) {}

Duration Governor::room(const Gap& gap, TimePoint now) {
    if (now < gap.open) return Duration::zero();
    if (gap.open != seen_open_) {
        seen_open_ = gap.open;
        const Duration before = room_at(gap, gap.open);
        const Duration after = gap.avoid_vblank ? room_at(gap, gap.vblank + vblank_clearance) : Duration::zero();
        widest_room_ = std::max({before, after, scaled(widest_room_, 0.8)});
        const double share = ratio(before + after, std::max<Duration>(gap.next_open - gap.open, 1ms));
        free_share_ += 0.05 * (share - free_share_);
    }
    return room_at(gap, now);
}

bool Governor::may_start(Duration cost, const Gap& gap, TimePoint now) {
    if (!has_forecast(gap, now)) return true;
    if (now < gap.open) return false;
    if (cost > room(gap, now)) {
        // Nobody is at a gap's very first instant, so work that needs nearly all of one counts as too long.
        const bool fits_no_gap = cost > widest_room_ - reaction_time;
        const bool overdue = gap.open - used_open_ > stale_forecast;
        if (!fits_no_gap || gap.open == used_open_ || (now > gap.open + gap_start && !overdue)) return false;
        ++oversized_count_;
    }
    used_open_ = gap.open;
    return true;
}

std::size_t Governor::slices_to_launch(std::size_t first, const Gap& gap, TimePoint now) {
    const std::size_t left = slice_count() - first;
    if (!has_forecast(gap, now)) return left;
    const Duration helping = scaled(room(gap, now), first_helping);
    if (cost(first, left) <= helping && may_start(cost(first, left), gap, now)) return left;
    if (!may_start(cost(first, 1), gap, now)) return 0;
    std::size_t count = 1;
    while (count + 1 < left && cost(first, count + 1) <= helping) ++count;
    return count;
}

TimePoint Governor::next_chance(const Gap& gap, TimePoint now) {
    const TimePoint past_vblank = gap.vblank + vblank_clearance;
    return gap.avoid_vblank && now < past_vblank && past_vblank < gap.close ? past_vblank : gap.next_open;
}

Duration Governor::cost(std::size_t first, std::size_t count) const {
    const auto slices = std::span(costs_.slices).subspan(first, count);
    return scaled(count == slice_count() ? costs_.whole : std::reduce(slices.begin(), slices.end()), slowdown_);
}

void Governor::observe(std::size_t first, std::size_t count, std::span<const Duration> times) {
    const Duration expected = cost(first, count);
    if (expected <= Duration::zero()) return;
    // A slice that was interrupted by a draw reads far too long, so no one sample is believed in full.
    const double change = std::clamp(ratio(std::reduce(times.begin(), times.end()), expected), 0.5, 1.5);
    const double weight = std::min(1.0, ratio(expected, 1ms));
    slowdown_ *= 1 + (change - 1) * weight * (change > 1 ? 0.7 : 0.3);

    const auto adapt = [&](Duration& cost, Duration time) {
        cost += scaled(std::clamp(scaled(time, 1 / slowdown_), cost / 2, 2 * cost) - cost, 0.2);
    };
    if (count == slice_count()) {
        adapt(costs_.whole, times.front());
        return;
    }
    for (std::size_t i = 0; i < count; ++i) adapt(costs_.slices[first + i], times[i]);
}

Duration Governor::expected_latency(const Gap& gap, TimePoint now) {
    const Duration work = cost(0, slice_count());
    if (!has_forecast(gap, now) || now < gap.open) return work;
    room(gap, now);
    // On top of the work's own share, a frame that arrives during a draw waits for half of it on average.
    const double busy = 1 - free_share_;
    return scaled(work, 1 / std::max(free_share_, 0.02)) + scaled(gap.next_open - gap.open, busy * busy / 2);
}

}  // namespace followspot
