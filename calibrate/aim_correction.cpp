#include "calibrate/aim_correction.h"

#include <array>

#include "core/error.h"
#include "core/text.h"

namespace followspot {
namespace {

struct Words {
    const char *name, *sentence;
};

/// In the order of `SelfAimStatus::State`.
constexpr std::array<Words, 7> words{{
    {"off", "Self-aim is off."},
    {"uncalibrated", "Self-aim does nothing until the rig is calibrated."},
    {"waiting", "Self-aim is waiting to see more light move over the floor beside an object."},
    {"blind", "Self-aim is doing nothing: the camera cannot see the light where it should be."},
    {"on_target", "Self-aim finds the light on target."},
    {"correcting", "Self-aim is correcting the light."},
    {"at_limit", "Self-aim has reached its limit. Calibrate again."},
}};

}  // namespace

std::string name_of(SelfAimStatus::State state) {
    return words.at(static_cast<std::size_t>(state)).name;
}

std::string describe(const SelfAimStatus& status) {
    std::string sentence = words.at(static_cast<std::size_t>(status.state)).sentence;
    const auto [delay, shift] = status.correction;
    if (status.correction == AimCorrection()) return sentence;
    return text(sentence, " Its correction is ", fixed(to_ms(delay), 1), " ms of delay and ", fixed(shift.length(), 1),
                " px of aim.");
}

Calibration corrected(Calibration calibration, Duration delay, const AimCorrection& correction) {
    calibration.projector.centre = calibration.projector.centre + correction.shift_px;
    calibration.light_delay = delay + correction.delay;
    return calibration;
}

}  // namespace followspot
