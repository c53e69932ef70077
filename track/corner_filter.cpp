#include "track/corner_filter.h"

#include <algorithm>

namespace followspot {
namespace {

// In units of the thing's diagonal.
constexpr double refined_noise = 0.003, rough_noise = 0.06;
constexpr double wander = 0.002, kicks = 0.35, birth_speed = 0.5;

/// After a longer absence, how it was turning says nothing.
constexpr Duration longest_coast = 250ms;

/// Turns the order round to where `misfit` is least.
template <typename Misfit>
Quad best_turn(Quad quad, Misfit misfit) {
    Quad best = quad;
    for (std::size_t turn = 1; turn < quad.size(); ++turn) {
        std::ranges::rotate(quad, quad.begin() + 1);
        if (misfit(quad) < misfit(best)) best = quad;
    }
    return best;
}

}  // namespace

void CornerFilter::correct(Quad seen, bool refined, Duration elapsed) {
    const Vec2 middle = (seen[0] + seen[1] + seen[2] + seen[3]) * 0.25;
    std::ranges::sort(seen, {}, [&](Vec2 corner) { return std::atan2(corner.y - middle.y, corner.x - middle.x); });
    const double diagonal = std::max((seen[0] - seen[2]).length(), 1.0);
    const double noise = diagonal * (refined ? refined_noise : rough_noise);

    for (ConstantVelocityKalman& axis : axes_)
        axis.advance(to_seconds(std::min(elapsed, longest_coast)), wander * diagonal, kicks * diagonal);
    if (axes_.empty()) {
        seen = best_turn(seen, [](const Quad& quad) {
            const Vec2 across = quad[1] - quad[0] + quad[2] - quad[3];
            return -across.x / (across.length() + 1e-9);
        });
    } else {
        seen = best_turn(seen, [expected = corners().offsets](const Quad& quad) {
            double sum = 0;
            for (std::size_t i = 0; i < quad.size(); ++i) sum += (quad[i] - expected[i]).length();
            return sum;
        });
    }

    if (elapsed > longest_coast) axes_.clear();
    for (std::size_t i = 0; i < 2 * seen.size(); ++i) {
        const double sample = i % 2 == 0 ? seen[i / 2].x : seen[i / 2].y;
        if (i < axes_.size()) {
            axes_[i].correct(sample, noise);
        } else {
            axes_.emplace_back(sample, noise, birth_speed * diagonal);
        }
    }
}

Corners CornerFilter::corners() const {
    Corners result{.known = !axes_.empty()};
    for (std::size_t i = 0; i < axes_.size() / 2; ++i) {
        const ConstantVelocityKalman &x = axes_[2 * i], &y = axes_[2 * i + 1];
        result.offsets[i] = {x.value(), y.value()};
        result.rates[i] = {x.rate(), y.rate()};
    }
    return result;
}

}  // namespace followspot
