#include "core/quality_policy.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace followspot {
namespace {

// Lost in each period to the GPU's two switches, and to slices that do not quite fill the gap.
constexpr Duration lost_each_period = 900us;
// A network may always wait this long for its gaps; a heavier one, as long as it works.
constexpr Duration tolerated_wait = 12ms;
constexpr double fullest_period = 0.85;
// The level above must look this much better than just tolerable, or the two would alternate.
constexpr double room_to_raise = 0.8;
constexpr Duration first_patience = 3s, longest_patience = 2min, quick_return = 20s;

/// Above one is too much.
double strain_of(const GpuLoad& load) {
    const double free_share = std::max(ratio(load.period - load.draw - lost_each_period, load.period), 0.02);
    const Duration wait = scaled(load.network, 1 / free_share - 1);
    return std::max(ratio(wait, std::max(tolerated_wait, load.network)),
                    ratio(load.draw, load.period) / fullest_period);
}

}  // namespace

GpuLoad QualityPolicy::load_one_level_up(const GpuLoad& load) const {
    const Quality above = levels[level_ - 1], own = levels[level_];
    GpuLoad expected = load;
    // No layer costs more than in proportion to its pixels, and the rest of a draw does not change.
    expected.draw = scaled(load.draw, std::clamp(gains_[level_], 1.0, std::pow(above.detail / own.detail, 2)));
    expected.network = scaled(load.network, std::pow(above.network / own.network, 2));
    return expected;
}

bool QualityPolicy::update(const GpuLoad& load, TimePoint now) {
    if (const Duration before = std::exchange(draw_before_, {}); before > 0s) gains_[level_] = ratio(before, load.draw);
    crowded_ = strain_of(load) > 1 ? crowded_ + 1 : 0;
    if (crowded_ > 0 || level_ == 0 || strain_of(load_one_level_up(load)) > room_to_raise) cramped_at_ = now;

    // A smaller network takes seconds to load, so it is not for a short burst, nor for a draw that is simply too long.
    constexpr int loads_to_shrink = 8;
    const bool shrinks = level_ + 1 < levels.size() && levels[level_ + 1].network < levels[level_].network;
    const bool may_shrink =
        load.network_can_shrink && crowded_ >= loads_to_shrink && strain_of(load) > strain_of({load.period, load.draw});
    if (crowded_ > 0 && level_ + 1 < levels.size() && (!shrinks || may_shrink)) {
        const bool was_too_soon = patience_ > 0s && now - std::exchange(raised_at_, {}) < quick_return;
        if (level_ == 0 || was_too_soon)
            patience_ = was_too_soon ? std::min(2 * patience_, longest_patience) : first_patience;
        draw_before_ = load.draw;
        crowded_ = 0;
        ++level_;
        return true;
    }
    if (level_ == 0 || now - cramped_at_ < patience_) return false;
    cramped_at_ = raised_at_ = now;
    --level_;
    return true;
}

}  // namespace followspot
