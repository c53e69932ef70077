#include "core/pacer.h"

#include <algorithm>
#include <cmath>

namespace followspot {
namespace {

// A display takes a frame only if its swap has reached the driver a little before vblank.
constexpr Duration swap_margin = 700us;
constexpr Duration margin_memory = 80s;
constexpr Duration blocked_swap = 250us;
constexpr Duration first_back_off = 5s;
constexpr Duration longest_back_off = 10min;
constexpr Duration miss_memory = 2s;
constexpr int misses_to_avoid_vblank = 2;
constexpr int misses_to_fall_back = 5;
constexpr int unblocked_to_fall_back = 3;
constexpr int off_grid_to_probe = 24;

Duration blend(Duration from, Duration to, double share) {
    return from + scaled(to - from, share);
}

}  // namespace

Pacer::Pacer(Duration software_period, bool has_swap)
    : software_period_(software_period),
      has_swap_(has_swap),
      mode_(has_swap ? PaceMode::probing : PaceMode::software),
      period_(software_period),
      draws_(software_period / 2),
      back_off_(first_back_off) {}

Duration Pacer::lead() const {
    if (wary_ || mode_ == PaceMode::after_swap || mode_ == PaceMode::probing) return period_;
    return std::min(period_, draws_.allowance() + (has_vsync() ? swap_margin : 0us) + miss_margin_ +
                                 (has_reserve_ ? reserve() : 0us));
}

void Pacer::keep_reserve(TimePoint now) {
    // Enough for the forecast to have seen the heaviest frames of the new look.
    constexpr int frames = 8;
    reserve_until_ = std::max(reserve_until_, now + frames * period_);
}

void Pacer::look_for_vsync() {
    if (!has_swap_) return;
    mode_ = PaceMode::probing;
    probe_ = {};
}

TimePoint Pacer::tick_at_or_after(TimePoint time) const {
    return *presented_ + std::max<long>(1, (time - *presented_ + period_ - 1ns) / period_) * period_;
}

FramePlan Pacer::plan(TimePoint now) {
    if (mode_ == PaceMode::probing) return plan_ = {now + probe_.delay(), now + period_};
    if (!presented_) return plan_ = {now, now + period_};
    const TimePoint wake = std::max(now, *presented_ + period_ - lead());
    return plan_ = {mode_ == PaceMode::after_swap ? now : wake, tick_at_or_after(now + usual_draw_)};
}

std::optional<Gap> Pacer::drawn(TimePoint now) {
    draw_end_ = now;
    const Duration draw = std::min(now - plan_.wake, 2 * period_);
    has_reserve_ = now < reserve_until_;
    draws_.add(draw, period_, now, wary_ || has_reserve_ || mode_ == PaceMode::probing);
    usual_draw_ = blend(usual_draw_, draw, 0.25);
    miss_margin_ = blend(miss_margin_, Duration::zero(), ratio(period_, margin_memory));
    // Other work on the GPU would blur what the probe measures, so its gap never opens.
    if (mode_ == PaceMode::probing) return Gap{TimePoint::max(), now + period_, now + period_};
    if (!presented_) return std::nullopt;

    const TimePoint vblank = tick_at_or_after(now);
    const TimePoint wake = vblank + period_ - lead();
    return Gap{now, wake - switch_time, wake + usual_draw_, vblank, has_vsync() && now < avoid_vblank_until_};
}

Presentation Pacer::swapped(TimePoint swap_start, TimePoint swap_end) {
    const Duration swap_time = swap_end - swap_start;
    usual_swap_ = blend(usual_swap_, std::min(swap_time, 4 * period_), 0.05);
    if (mode_ == PaceMode::probing) return continue_probe(swap_end);
    if (has_vsync()) return present_on_vblank(swap_time > blocked_swap, swap_end);
    const Presentation presentation = present_on_tick();
    watch_software_swap(swap_end);
    return presentation;
}

Presentation Pacer::present_on_tick() {
    // Outputs of one rate tick together, so that their draws leave one long gap and not several short ones.
    if (!presented_) return {.time = *(presented_ = draw_end_ - draw_end_.time_since_epoch() % period_ + period_)};
    const TimePoint before = *presented_;
    presented_ = tick_at_or_after(draw_end_);
    return {*presented_, *presented_ - before, static_cast<int>((*presented_ - before) / period_) - 1};
}

Presentation Pacer::continue_probe(TimePoint swap_end) {
    // A probe in the middle of a show still has to account for its refreshes.
    Presentation presentation{.time = swap_end};
    if (presented_ && draw_end_ > *presented_) presentation = present_on_tick();

    const VsyncProbe::Verdict verdict = probe_.observe(swap_end);
    if (verdict == VsyncProbe::Verdict::vsync) {
        mode_ = PaceMode::late_wake;
        period_ = probe_.period();
        presented_ = swap_end;
        fitted_ = off_grid_ = unblocked_ = recent_misses_ = 0;
    } else if (verdict != VsyncProbe::Verdict::pending) {
        mode_ = PaceMode::software;
        period_ = software_period_;
        probed_swap_ = usual_swap_;
        probe_was_unclear_ = verdict == VsyncProbe::Verdict::unclear;
        retry_at_ = swap_end + back_off_;
        back_off_ = std::min(2 * back_off_, longest_back_off);
    }
    return presentation;
}

void Pacer::watch_software_swap(TimePoint now) {
    // A display that wakes up late shows itself by swaps that begin to wait.
    const bool may_be_waiting = usual_swap_ > (probe_was_unclear_ ? blocked_swap : 2 * probed_swap_ + blocked_swap);
    if (may_be_waiting && now >= retry_at_) look_for_vsync();
}

Presentation Pacer::present_on_vblank(bool blocked, TimePoint swap_end) {
    const TimePoint before = *presented_;
    // A swap that only queued its frame says nothing about the display: its time is an echo of ours.
    const long refreshes = blocked ? std::max(1L, std::lround(ratio(swap_end - before, period_)))
                                   : (tick_at_or_after(swap_end) - before) / period_;
    const Duration frame_time = refreshes * period_;
    // While a queue fills, a swap ends at the vblank already counted for the frame before.
    if (!blocked || swap_end - before > period_ / 2) *presented_ += frame_time;
    unblocked_ = blocked ? 0 : unblocked_ + 1;
    if (blocked) fit(swap_end - *presented_, refreshes);
    if (refreshes > 1) note_miss(swap_end);

    // Every other refresh, again and again, is what a display of half the rate looks like.
    const bool half_rate = mode_ == PaceMode::after_swap && refreshes > 1 && usual_draw_ < period_ / 2;
    if (half_rate || unblocked_ > unblocked_to_fall_back) off_grid_ += 2;

    if (off_grid_ >= off_grid_to_probe) {
        look_for_vsync();
    } else if (mode_ == PaceMode::late_wake &&
               (unblocked_ >= unblocked_to_fall_back || recent_misses_ >= misses_to_fall_back)) {
        fall_back(swap_end);
    } else if (mode_ == PaceMode::after_swap && swap_end >= retry_at_ && swap_end - last_miss_ > miss_memory) {
        mode_ = PaceMode::late_wake;
        recent_misses_ = 0;
    }
    return {*presented_, frame_time, static_cast<int>(refreshes) - 1};
}

void Pacer::fit(Duration error, long refreshes) {
    // Any wider, and the vblanks of a much faster display would all seem to agree.
    const Duration limit = std::min<Duration>(period_ / 8, 1ms);
    off_grid_ = std::chrono::abs(error) > limit ? off_grid_ + 2 : std::max(0, off_grid_ - 1);
    // The gains of a growing least-squares line, held at a length that still follows a drifting clock.
    constexpr int longest_fit = 100;
    fitted_ = std::min(fitted_ + 1, longest_fit);
    const double n = fitted_ + 8;
    const Duration clipped = std::clamp(error, -limit, limit);
    *presented_ += scaled(clipped, 2 * (2 * n - 1) / (n * (n + 1)));
    period_ += scaled(clipped, 6 / (n * (n + 1) * static_cast<double>(refreshes)));
}

void Pacer::note_miss(TimePoint now) {
    recent_misses_ = now - last_miss_ > miss_memory ? 1 : recent_misses_ + 1;
    last_miss_ = now;
    miss_margin_ = std::min(period_, miss_margin_ + period_ / 8);
    if (recent_misses_ >= misses_to_avoid_vblank) avoid_vblank_until_ = now + longest_back_off;
}

void Pacer::fall_back(TimePoint now) {
    mode_ = PaceMode::after_swap;
    retry_at_ = now + back_off_;
    back_off_ = std::min(2 * back_off_, longest_back_off);
}

}  // namespace followspot
