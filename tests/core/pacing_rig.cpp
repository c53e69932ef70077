#include "tests/core/pacing_rig.h"

#include <numeric>
#include <utility>

namespace followspot::test {
namespace {

constexpr Duration poll_interval = 20us;

}  // namespace

TimePoint PacingRig::vblank_after(TimePoint time) {
    while (vblank_ <= time) vblank_ += from_seconds(1 / hz);
    return vblank_;
}

void PacingRig::infer_until(TimePoint until, Result& result) {
    if (slices.empty()) return;
    if (!governor) governor.emplace(SliceCosts{slices, std::reduce(slices.begin(), slices.end())});
    for (; (asked_ = std::max(asked_, gpu_end_) + poll_interval) < until;) {
        if (launched_ > 0) {
            const std::array whole{std::reduce(slices.begin(), slices.end())};
            governor->observe(next_slice_, launched_,
                              launched_ == slices.size() ? std::span<const Duration>(whole)
                                                         : std::span(slices).subspan(next_slice_, launched_));
            next_slice_ = (next_slice_ + launched_) % slices.size();
            result.inferences += next_slice_ == 0 ? 1 : 0;
        }
        launched_ = governed ? governor->slices_to_launch(next_slice_, gap_, asked_) : 9;
        launched_ = std::min(launched_, slices.size() - next_slice_);
        if (launched_ == 0) continue;
        const auto running = std::span(slices).subspan(next_slice_, launched_);
        gpu_start_ = asked_;
        gpu_end_ = asked_ + std::reduce(running.begin(), running.end());
    }
    asked_ = until;
}

/// Presents the frame that has just been drawn, and returns when the swap does.
TimePoint PacingRig::show(Result& result) {
    if (swap == Swap::unsynced) return now_ + unsynced_swap;
    const TimePoint before = shown_;
    shown_ = vblank_after(std::max(now_, shown_));
    if (std::uniform_real_distribution()(random_) < drop_share) shown_ = vblank_after(shown_);
    for (int attempt = 0; swap_needs_gpu && attempt < 2; ++attempt) {
        infer_until(shown_, result);
        if (gpu_start_ < shown_ && shown_ < gpu_end_) shown_ = vblank_after(shown_);
    }
    if (before != TimePoint()) result.missed += static_cast<int>(std::lround(to_seconds(shown_ - before) * hz)) - 1;
    if (swap == Swap::blocking) return shown_ + lateness();

    std::erase_if(queued_, [&](TimePoint time) { return time <= now_; });
    queued_.push_back(shown_);
    return queued_.size() < 2 ? now_ + 30us : queued_[queued_.size() - 2] + lateness();
}

PacingRig::Result PacingRig::run(Duration length) {
    Result result;
    for (const TimePoint end = now_ + length; now_ < end; ++result.frames) {
        const FramePlan plan = pacer.plan(now_);
        const TimePoint wake = plan.wake + lateness() + std::exchange(stall, {});
        infer_until(wake, result);
        result.longest_wait = std::max(result.longest_wait, gpu_end_ - wake);
        now_ = gpu_start_ = gpu_end_ = std::max(wake, gpu_end_) + draw;
        gap_ = pacer.drawn(now_).value_or(Gap());

        const TimePoint swap_end = show(result);
        result.reported_missed += pacer.swapped(now_, swap_end).missed;
        result.worst_forecast = std::max(result.worst_forecast, std::chrono::abs(shown_ - plan.vblank));
        result.longest_latency = std::max(result.longest_latency, shown_ - wake);
        now_ = swap_end;
    }
    return result;
}

}  // namespace followspot::test
