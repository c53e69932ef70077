#pragma once

#include "calibrate/aim_correction.h"
#include "world/projections.h"
#include "world/world_state.h"

namespace followspot {

/// Corrects the delay and the aim during a show. Some of our light misses its object and falls on the floor, and the
/// camera sees where, and when. An error that turns with the light's motion is the delay's, and one that does not is
/// the aim's. It projects nothing of its own, and reads no clock. One thread at a time.
class SelfAim {
public:
    static constexpr Duration max_delay_correction = 30ms;
    static constexpr double max_shift = 0.015;  ///< Of the picture's width.

    /// `calibration` and `delay` are without the correction, whether or not that is in use. It corrects one
    /// output, from the first camera and those `further_cameras`, by their numbers, that see some of its light.
    SelfAim(const Calibration& calibration, Duration delay, std::shared_ptr<ProjectionHistory> projections,
            std::size_t output = 0, std::span<const std::optional<Calibration>> further_cameras = {});
    SelfAim(const SelfAim&) = delete;
    SelfAim& operator=(const SelfAim&) = delete;
    ~SelfAim();

    /// `frame` is the camera's last that `world` was updated with. It looks at a few each second, for some
    /// milliseconds.
    void watch(const Frame& frame, const WorldState& world, std::size_t camera = 0);

    const SelfAimStatus& status() const { return status_; }

private:
    struct Parts;

    std::unique_ptr<Parts> parts_;
    SelfAimStatus status_{SelfAimStatus::State::waiting};
};

}  // namespace followspot
