#include "track/corner_filter.h"

#include <algorithm>

namespace followspot {
namespace {

// Standard deviations, relative to the object's diagonal.
constexpr double refined_measurement_noise = 0.003, coarse_measurement_noise = 0.06;
constexpr double position_process_noise = 0.002, velocity_process_noise = 0.35, initial_velocity_sigma = 0.5;

/// After a longer gap the old velocities predict nothing, so the filters restart.
constexpr Duration max_coast = 250ms;

/// The cyclic shift of the corners with the lowest `cost`.
template <typename Cost>
Quad best_cyclic_shift(Quad quad, Cost cost) {
    Quad best = quad;
    for (std::size_t shift = 1; shift < quad.size(); ++shift) {
        std::ranges::rotate(quad, quad.begin() + 1);
        if (cost(quad) < cost(best)) best = quad;
    }
    return best;
}

/// Starts at the corner that makes the first edge point most nearly to the right.
Quad upright_order(const Quad& measured) {
    return best_cyclic_shift(measured, [](const Quad& quad) {
        const Vec2 across = quad[1] - quad[0] + quad[2] - quad[3];
        return -across.x / (across.length() + 1e-9);
    });
}

Quad nearest_order(const Quad& measured, const Quad& predicted) {
    return best_cyclic_shift(measured, [&](const Quad& quad) {
        double sum = 0;
        for (std::size_t i = 0; i < quad.size(); ++i) sum += (quad[i] - predicted[i]).length();
        return sum;
    });
}

}  // namespace

void CornerFilter::correct(Quad measured, bool refined, Duration elapsed) {
    const Vec2 centroid = (measured[0] + measured[1] + measured[2] + measured[3]) * 0.25;
    std::ranges::sort(measured, {},
                      [&](Vec2 corner) { return std::atan2(corner.y - centroid.y, corner.x - centroid.x); });
    const double diagonal = std::max((measured[0] - measured[2]).length(), 1.0);
    const double noise = diagonal * (refined ? refined_measurement_noise : coarse_measurement_noise);

    if (initialised_) {
        const double seconds = to_seconds(std::min(elapsed, max_coast));
        for (Corner& corner : corners_) {
            for (ConstantVelocityKalman* axis : {&corner.x, &corner.y})
                axis->advance(seconds, position_process_noise * diagonal, velocity_process_noise * diagonal);
        }
    }
    measured = initialised_ ? nearest_order(measured, corners().offsets) : upright_order(measured);

    const bool restart = !initialised_ || elapsed > max_coast;
    for (std::size_t i = 0; i < measured.size(); ++i) {
        if (restart) {
            corners_[i] = {{measured[i].x, noise, initial_velocity_sigma * diagonal},
                           {measured[i].y, noise, initial_velocity_sigma * diagonal}};
        } else {
            corners_[i].x.correct(measured[i].x, noise);
            corners_[i].y.correct(measured[i].y, noise);
        }
    }
    initialised_ = true;
}

Corners CornerFilter::corners() const {
    Corners result{.known = initialised_};
    for (std::size_t i = 0; i < corners_.size(); ++i) {
        result.offsets[i] = {corners_[i].x.value(), corners_[i].y.value()};
        result.rates[i] = {corners_[i].x.rate(), corners_[i].y.rate()};
    }
    return result;
}

}  // namespace followspot
