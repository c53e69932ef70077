#include "core/gpu_turns.h"

#include <algorithm>

#include "core/wait.h"

namespace followspot {

Gap GpuTurns::gap() const {
    if (!governed_) return {};
    std::array<Gap, max_outputs> each;
    std::ranges::transform(gaps, each.begin(), &GapBoard::read);
    return common_gap(each, Clock::now());
}

GpuTurns::Turn GpuTurns::try_take(bool shares) {
    if (wanted_) return {};
    if (shares) return {.shared = {mutex_, std::try_to_lock}};
    return {.alone = {mutex_, std::try_to_lock}};
}

void GpuTurns::run_in_gap(Duration cost, const std::function<void()>& work) {
    // Covers waking the GPU from OpenGL and uploading a graph at its first launch.
    constexpr Duration start_up = 300us;
    wanted_ = true;
    const std::lock_guard lock(mutex_);
    wanted_ = false;
    while (!governor_.may_start(cost + start_up, gap(), Clock::now()))
        pause_for_event(Governor::next_chance(gap(), Clock::now()));
    work();
}

}  // namespace followspot
