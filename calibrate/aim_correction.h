#pragma once

#include <string>

#include "world/calibration.h"

namespace followspot {

/// What self-aim adds to a calibration.
struct AimCorrection {
    Duration delay{};
    Vec2 shift_px;  ///< How far the picture is moved, in the calibration's projector pixels.

    bool operator==(const AimCorrection&) const = default;
};

struct SelfAimStatus {
    enum class State {
        off,
        uncalibrated,
        waiting,  ///< No light has moved over the floor of late.
        blind,    ///< Light moves, but the camera does not show it where it should be.
        on_target,
        correcting,
        at_limit
    };

    State state = State::off;
    AimCorrection correction;  ///< In use.
};

/// For reports, such as "on_target".
std::string name_of(SelfAimStatus::State state);

/// One or two sentences for the operator.
std::string describe(const SelfAimStatus& status);

/// With the correction in its projector's lens. Its delay is then `delay` plus the correction's.
Calibration corrected(Calibration calibration, Duration delay, const AimCorrection& correction);

}  // namespace followspot
