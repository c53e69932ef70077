#include "calibrate/result.h"

namespace followspot {

CalibrationResult catch_refusal(const std::function<void(CalibrationResult&)>& procedure) {
    CalibrationResult result;
    try {
        procedure(result);
        result.accepted = true;
    } catch (const Refusal& refusal) {
        result.calibration.reset();
        result.summary = refusal.what();
    }
    return result;
}

std::string percent(double fraction) {
    return text(std::lround(100 * fraction), "%");
}

}  // namespace followspot
