#pragma once

#include <optional>
#include <span>

#include "core/time.h"

namespace followspot {

struct DelayMeasurement {
    /// From vblank until half of the light has changed, by the camera's time stamps. It is within `uncertainty` of
    /// that, which is up to half a refresh if the camera keeps step with the projector.
    Duration time{}, uncertainty{};
    std::optional<Duration> readout;  ///< As a `Calibration` has it, if it could be told.
};

/// What a band of the camera's rows showed, some time after the projector's picture was changed.
struct DelaySample {
    Duration since_vblank;
    double row;    ///< From 0 at the top of the sensor to 1.
    double share;  ///< Of the new picture in its light.
};

/// The delays that the fewest samples contradict, under any exposure time and any rolling shutter. The samples' times
/// are right to within `tolerance`. There must be some.
DelayMeasurement fit_delay(std::span<const DelaySample> samples, Duration frame_interval, Duration tolerance);

}  // namespace followspot
