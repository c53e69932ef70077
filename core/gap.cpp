#include "core/gap.h"

#include <algorithm>
#include <tuple>

namespace followspot {

Gap common_gap(std::span<const Gap> gaps, TimePoint now) {
    constexpr int late_periods = 2;
    Gap common, newest;
    for (const Gap& gap : gaps) {
        if (gap.close == TimePoint()) continue;
        if (gap.open >= newest.open) newest = gap;
        const bool opens = gap.open < gap.next_open;
        if (opens && now > gap.next_open + late_periods * (gap.next_open - gap.open)) continue;
        if (common.close == TimePoint()) common = gap;
        common.open = std::max(common.open, gap.open);
        if (gap.close < common.close) {
            common.close = gap.close;
            common.next_open = gap.next_open;
        }
        // Of the vblanks to avoid, the next one counts.
        const auto order = [now](const Gap& one) {
            constexpr Duration just_past = 500us;
            return std::tuple(!one.avoid_vblank, one.vblank + just_past < now, one.vblank);
        };
        if (order(gap) < order(common)) {
            common.vblank = gap.vblank;
            common.avoid_vblank = gap.avoid_vblank;
        }
    }
    // If all have stalled, the GPU may be what holds them up, and the governor knows how long to believe that.
    return common.close == TimePoint() ? newest : common;
}

}  // namespace followspot
